// How a tool learns which work is ordered before which, whatever the timing was.
#pragma once

#include <memory>

namespace margay::runtime {

/// A tool's record of one operation. It follows whatever its maker has seen: the operation whose
/// trail that thread is on, or else all that has reached the host. Any thread may call it.
class Trail {
 public:
  /// While one lasts, its thread acts for the operation, whose predecessors have all finished.
  class Scope {
   public:
    explicit Scope(std::shared_ptr<Trail> trail) : trail_(std::move(trail)) {
      if (trail_) outer_ = trail_->enter();
    }
    ~Scope() {
      if (trail_) trail_->leave(outer_);
    }
    Scope(const Scope&) = delete;

   private:
    std::shared_ptr<Trail> trail_;
    Trail* outer_ = nullptr;
  };

  virtual ~Trail() = default;

  /// The other operation may have finished long ago.
  virtual void follows(const std::shared_ptr<Trail>& earlier) = 0;
  /// What is left of the operation, or its end, follows the one that this thread acts for.
  virtual void continuesHere() = 0;
  /// The program has been told that the operation has got this far.
  virtual void reachesHost() = 0;

 private:
  /// Returns the trail that the thread was on.
  virtual Trail* enter() = 0;
  virtual void leave(Trail* outer) = 0;
};

using TrailMaker = std::shared_ptr<Trail> (*)();

/// Set for the life of the process, before there is any work, if a tool wants trails.
inline constinit TrailMaker makeTrail = nullptr;

}  // namespace margay::runtime
