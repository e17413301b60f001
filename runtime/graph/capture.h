// Stream capture: work that is put in a stream becomes nodes of a graph.
#pragma once

#include <thread>
#include <unordered_set>

#include "runtime/graph/graph.h"

namespace margay::runtime {

// Both are numbered as in both APIs.
enum class CaptureMode : int { Global, ThreadLocal, Relaxed };
enum class CaptureStatus : int { None, Active, Invalidated };

/// The nodes that a stream's next one will depend on, with their edges' data.
struct Frontier {
  std::vector<Handle> nodes;
  std::vector<EdgeData> data;
  std::unordered_set<Handle> members;

  void add(Handle node, const EdgeData& edge = {});
};

/// Where in a capture an event was recorded.
struct CapturePoint {
  u64 capture = 0;
  std::vector<Handle> nodes;
};

/// Stands for work that fails, and ends the capture, in a stream that is being captured.
struct Uncapturable {
  Status status = Status::StreamCaptureUnsupported;
};

struct CaptureInfo {
  CaptureStatus status = CaptureStatus::None;
  u64 id = 0;
  Handle graph = Handle::Null;
  const Frontier* frontier = nullptr;  ///< Valid until the stream is next used.
};

/// Any thread may call any member, without the lock of Graphs. Members that fail throw Error, and
/// as on a GPU most failures invalidate the capture. While nothing is captured most take no lock.
class Captures {
 public:
  explicit Captures(Graphs& graphs) : graphs_(graphs) {}

  bool any() const { return streamCount_ != 0; }

  /// Captures into a new graph, or into the one given after the nodes given.
  void begin(const DeviceStream& stream, CaptureMode mode, Handle graph = Handle::Null,
             const Frontier& frontier = {});
  Handle end(const DeviceStream& stream);
  CaptureInfo info(const DeviceStream& stream);
  void changeFrontier(const DeviceStream& stream, const Frontier& frontier, bool replace);
  /// Sets the calling thread's mode, and returns the one that it had.
  static CaptureMode exchangeMode(CaptureMode mode);

  /// Makes a node of the work, or returns false if the stream is not being captured.
  bool add(const DeviceStream& stream, Work work);
  bool add(const DeviceStream& stream, Uncapturable work) {
    forbid(stream, work.status);
    return false;
  }
  /// The same for an allocation, in a stream that is being captured. Returns its address.
  DevicePtr addAllocation(const DeviceStream& stream, AllocWork work);
  /// What an event recorded now stands for; nothing if the stream is not being captured.
  std::optional<CapturePoint> pointOf(const DeviceStream& stream);
  /// Makes a stream wait for a captured event, which draws it into that capture.
  void join(const DeviceStream& stream, const CapturePoint& point);

  /// For a call that cannot be captured.
  void forbid(const DeviceStream& stream, Status status = Status::StreamCaptureUnsupported);
  /// For a call that waits for all of a device's streams.
  void forbid(const Device& device);
  /// For a call such as cudaMalloc, which only the relaxed mode allows during a capture.
  void forbidUnsafeCall();
  /// For the host's use of a captured event.
  [[noreturn]] void refuseEvent(const CapturePoint& point);

  /// For a stream that is destroyed, and a device that is reset.
  void forget(const DeviceStream& stream);
  void forget(const Device& device);

 private:
  struct Capture {
    u64 id;
    DeviceStream::Key origin;
    Handle graph;
    bool ownsGraph;
    CaptureMode mode;
    std::thread::id thread;
    bool invalidated = false;
  };
  struct Member {
    std::shared_ptr<Capture> capture;
    bool blocking;
    Frontier frontier;
  };

  Node* append(const DeviceStream& stream, Work work);
  Member* findMember(const DeviceStream& stream);
  Member* validMember(const DeviceStream& stream);
  std::shared_ptr<Capture> findCapture(u64 id) const;
  template <class Predicate>
  bool invalidateIf(Predicate applies);
  std::vector<Edge> edgesTo(const Graph& graph, const Frontier& frontier) const;
  bool isJoined(const Member& origin) const;
  void close(const Capture& capture, bool keepGraph);

  Graphs& graphs_;
  std::map<DeviceStream::Key, Member> members_;
  std::atomic<size_t> streamCount_ = 0;
  u64 lastId_ = 0;
};

}  // namespace margay::runtime
