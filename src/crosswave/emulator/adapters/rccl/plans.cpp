#include "plans.h"

#include <cstring>

#include "reductions.h"

namespace adapter {
namespace {

Bytes buffer(const char* name, const void* start, size_t size) {
  expect_on_device(name, start, size);
  return {(char*)start, size};
}

Bytes source(const Request& r, size_t size) { return buffer("the send buffer", r.from, size); }
Bytes target(const Request& r, size_t size) { return buffer("the receive buffer", r.to, size); }

Message::Header header_of(const Request& request) {
  constexpr const char* kNames[] = {"ncclBroadcast", "ncclAllGather", "ncclReduce", "ncclAllReduce",
                                    "ncclReduceScatter"};
  Message::Header header = {{"", request.count, request.type, request.reduction, request.peer},
                            request.factor.value};
  std::strcpy(header.signature.routine, kNames[request.kind - Request::kBroadcast]);
  if (const void* place = request.factor.address) {
    const Bytes factor = buffer("the factor", place, element_bytes(request.type));
    std::memcpy(&header.factor, factor.data(), factor.size());
  }
  return header;
}

// Every rank hears from every other, if only a header, so that any disagreement comes to light.
class Collective {
 public:
  Collective(const Request& request, std::deque<Step>& steps)
      : r_(request), steps_(steps), header_(header_of(request)) {}

  void broadcast() {
    const Bytes from = rank_ == r_.peer ? source(r_, size_) : Bytes(), to = target(r_, size_);
    exchange([&](int) { return from; }, [&](int peer) { return peer == r_.peer ? to : Bytes(); });
  }

  void all_gather() {
    const Bytes from = source(r_, size_), to = target(r_, size_ * ranks_);
    exchange([&](int) { return from; }, [&](int peer) { return share(to, peer); });
  }

  void reduce_scatter() { reduce_share(source(r_, size_ * ranks_), target(r_, size_)); }

  // Each rank reduces its share once, so all get the same bits.
  void reduce_and_gather() {
    const auto gets_result = [&](int rank) { return r_.peer < 0 || rank == r_.peer; };
    const Bytes from = source(r_, size_), to = gets_result(rank_) ? target(r_, size_) : Bytes();
    const auto own = std::make_shared<std::vector<char>>(share(from, rank_).size());
    reduce_share(from, *own);
    exchange([&](int peer) { return gets_result(peer) ? Bytes(*own) : Bytes(); },
             [&](int peer) { return share(to, peer); });
    steps_.back().then = [own](const Step&) {};  // It keeps the memory until then.
  }

 private:
  Bytes share(Bytes whole, int rank) const {
    const size_t count = whole.size() / element_;
    const size_t start = count * rank / ranks_, end = count * (rank + 1) / ranks_;
    return whole.subspan(start * element_, (end - start) * element_);
  }

  void exchange(const std::function<Bytes(int)>& sent, const std::function<Bytes(int)>& received) {
    steps_.emplace_back().add_exchange(r_.member->everyone(), header_, sent, received);
  }

  void reduce_share(Bytes from, Bytes result) {
    const size_t size = result.size();
    const std::shared_ptr<char[]> parts(new char[size * ranks_]);
    exchange([&](int peer) { return share(from, peer); },
             [&](int peer) { return Bytes(parts.get() + peer * size, size); });
    steps_.back().then = [=, type = r_.type, how = r_.reduction,
                          count = size / element_](const Step& step) {
      std::vector<uint64_t> factors;
      for (const Message& message : step.messages) {
        if (!message.is_sent) factors.push_back(message.received.factor);
      }
      reduce(type, how, parts.get(), factors, count, result.data());
    };
  }

  const Request& r_;
  std::deque<Step>& steps_;
  const Message::Header header_;
  const int rank_ = r_.member->meeting.rank, ranks_ = r_.member->meeting.size;
  const size_t element_ = element_bytes(r_.type), size_ = r_.count * element_;
};

// The two ends need agree only on the bytes.
Step transfer(const Request& request) {
  const size_t size = request.count * element_bytes(request.type);
  const bool is_sent = request.kind == Request::kSend;
  const Bytes data = is_sent ? source(request, size) : target(request, size);
  return {{{request.peer, is_sent, data, {{"a send or receive", size}, 0}}}, nullptr};
}

}  // namespace

// The collectives follow each other, and so do the sends to each peer, and the receives from each.
std::vector<Sequence> plan(const std::vector<Request>& requests) {
  std::vector<Sequence> sequences = {{kCollectives}};
  std::map<std::pair<Request::Kind, int>, size_t> of_pair;
  for (const Request& request : requests) {
    enter(request.routine);
    if (request.kind == Request::kSend || request.kind == Request::kReceive) {
      const auto [place, is_new] = of_pair.insert({{request.kind, request.peer}, sequences.size()});
      if (is_new) sequences.push_back({kPairs});
      sequences[place->second].steps.push_back(transfer(request));
      continue;
    }
    Collective collective(request, sequences[0].steps);
    if (request.kind == Request::kBroadcast) {
      collective.broadcast();
    } else if (request.kind == Request::kAllGather) {
      collective.all_gather();
    } else if (request.kind == Request::kReduceScatter) {
      collective.reduce_scatter();
    } else {
      collective.reduce_and_gather();
    }
  }
  return sequences;
}

}  // namespace adapter
