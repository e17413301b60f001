#include "libraries/nccl/membership.h"

#include <cstring>
#include <numeric>
#include <thread>

#include "libraries/nccl/exchange.h"
#include "libraries/nccl/rendezvous.h"

namespace margay::libraries::nccl {
namespace {

using Lane = Tag::Lane;

template <class Ready>
void waitUntil(std::initializer_list<const Endpoint*> needed, Ready ready) {
  using namespace std::chrono_literals;
  for (auto nap = 50us; !ready(); nap = std::min<decltype(nap)>(2 * nap, 5ms)) {
    for (const Endpoint* endpoint : needed) {
      if (endpoint != nullptr && endpoint->closed()) throw Breakdown(endpoint->ending()->cause);
    }
    std::this_thread::sleep_for(nap);
  }
}

std::vector<int> allRanks(const Endpoint& endpoint) {
  std::vector<int> ranks(static_cast<size_t>(endpoint.size()));
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

/// The values of some ranks, which all make this call for the sake of `purpose`.
template <class T>
std::vector<T> gather(Endpoint& endpoint, const Tag& tag, std::span<const int> ranks, const T& own,
                      const Endpoint* purpose) {
  std::vector<T> all(ranks.size());
  Exchange exchange(endpoint, tag, {.bytes = sizeof own * ranks.size()});
  for (size_t index = 0; index < ranks.size(); ++index) {
    exchange.send(ranks[index], std::as_bytes(std::span(&own, 1)));
    exchange.receive(ranks[index], std::as_writable_bytes(std::span(&all[index], 1)));
  }
  waitUntil({&endpoint, purpose}, [&] { return exchange.advance(); });
  return all;
}

/// None goes on, and so perhaps exits, until all have their links.
void connectAll(Endpoint& endpoint, int rank, std::span<const Address> members) {
  endpoint.connect(rank, members);
  gather(endpoint, {Lane::Membership}, allRanks(endpoint), rank, nullptr);
}

}  // namespace

void join(Endpoint& endpoint, const UniqueId& id, int rank, int size) {
  if (isLoopback(endpoint.address()) != isLoopback(id.rendezvous)) {
    throw Breakdown(Result::InvalidUsage,
                    "some ranks listen on the loopback and others do not; "
                    "set NCCL_SOCKET_IFNAME for all of them");
  }
  std::optional<Link> rendezvous;
  try {
    rendezvous.emplace(id.rendezvous);
  } catch (const Breakdown& breakdown) {
    const char* advice = isLoopback(id.rendezvous) ? "; between hosts, set NCCL_SOCKET_IFNAME" : "";
    throw Breakdown(breakdown.result, breakdown.what() + std::string(advice));
  }
  const Joining joining{endpoint.address(), size};
  rendezvous->send({Header::Kind::Join, rank}, std::as_bytes(std::span(&joining, 1)));
  std::optional<Message> answer;
  waitUntil({&endpoint}, [&] {
    const bool lost = rendezvous->lost();
    answer = endpoint.takeAnswer();
    if (!answer && lost)
      throw Breakdown(Result::RemoteError, "the process that made the unique id has ended");
    return answer.has_value();
  });
  std::vector<Address> members(static_cast<size_t>(size));
  if (answer->payload().size() != members.size() * sizeof(Address)) {
    throw Breakdown(Result::InvalidUsage,
                    "the ranks cannot meet: they differ on how many they are, two have one "
                    "number, one cannot be reached, or the unique id has been used before");
  }
  std::memcpy(members.data(), answer->payload().data(), answer->payload().size());
  connectAll(endpoint, rank, members);
}

void split(Endpoint& parent, const Tag& tag, Endpoint* part, int color, int key) {
  struct Wish {
    int color, key;
    Address address;
  };
  const Wish own{color, key, part != nullptr ? part->address() : Address{}};
  std::vector<Wish> wishes = gather(parent, tag, allRanks(parent), own, part);
  if (part == nullptr) return;
  std::erase_if(wishes, [&](const Wish& wish) { return wish.color != color; });
  std::ranges::stable_sort(wishes, {}, &Wish::key);
  std::vector<Address> members(wishes.size());
  std::ranges::transform(wishes, members.begin(), &Wish::address);
  const auto place = std::ranges::find(members, own.address.key, &Address::key);
  connectAll(*part, static_cast<int>(place - members.begin()), members);
}

void shrink(Endpoint& parent, Endpoint& part, std::span<const int> staying) {
  const auto place = std::ranges::find(staying, parent.rank());
  connectAll(part, static_cast<int>(place - staying.begin()),
             gather(parent, {Lane::Membership, 1}, staying, part.address(), &part));
}

}  // namespace margay::libraries::nccl
