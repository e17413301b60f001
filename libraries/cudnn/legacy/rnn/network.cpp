#include "libraries/cudnn/legacy/rnn/network.h"

namespace margay::libraries::cudnn::legacy {
namespace {

bool hasInputBias(const Network& net) {
  return net.biases == Biases::Input || net.biases == Biases::Both;
}
bool hasRecurrentBias(const Network& net) { return net.biases >= Biases::Both; }

s64 matricesBefore(const Network& net, s64 unit) {
  const s64 first = std::min(unit, net.directions);
  const s64 inputs = (net.skipsInput ? 0 : first * net.input) + (unit - first) * net.inputOf(1);
  return net.gateWidth() * (inputs + unit * net.output) +
         (net.projects() ? unit * net.output * net.hidden : 0);
}

s64 biasesBefore(const Network& net, s64 unit) {
  return unit * net.gateWidth() * (s64{hasInputBias(net)} + s64{hasRecurrentBias(net)});
}

}  // namespace

WeightPlaces Network::placesOf(s64 unit) const {
  s64 next = matricesBefore(*this, unit);
  const auto take = [&](bool present, s64 count) {
    return present ? std::exchange(next, next + count) : -1;
  };
  WeightPlaces places;
  places.input = take(!skipsInput || unit >= directions, gateWidth() * inputOf(unit / directions));
  places.recurrent = take(true, gateWidth() * output);
  places.projection = take(projects(), output * hidden);
  next = matricesBefore(*this, units()) + biasesBefore(*this, unit);
  places.inputBias = take(hasInputBias(*this), gateWidth());
  places.recurrentBias = take(hasRecurrentBias(*this), gateWidth());
  return places;
}

s64 Network::weightCount() const {
  return matricesBefore(*this, units()) + biasesBefore(*this, units());
}

}  // namespace margay::libraries::cudnn::legacy
