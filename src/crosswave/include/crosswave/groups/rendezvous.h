// A barrier for some of a block's waves. The hardware has one only for all of them.
//
// Shared memory starts with any content, and no point is known that the whole block passes, so a
// counter could not be zeroed. Instead the tile's first wave holds a dialogue with each other
// wave, in one word, which comes out right from any first value:
//
//   leader: asked            released
//   member:        answered            gone
#ifndef CROSSWAVE_GROUPS_RENDEZVOUS_H
#define CROSSWAVE_GROUPS_RENDEZVOUS_H

#include "group.h"

namespace crosswave {

constexpr unsigned most_waves = 1024 / wave_size;

CW_DEVICE unsigned wave_in_block() { return block_rank() / wave_size; }

class Mailbox {
 public:
  enum Message : unsigned { gone, asked, answered, released };

  CW_DEVICE explicit Mailbox(unsigned* word) : word_(word) {}

  CW_DEVICE void send(Message message) const {
    __hip_atomic_store(word_, message, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
  }

  CW_DEVICE unsigned read() const {
    return __hip_atomic_load(word_, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
  }

  CW_DEVICE void await(Message message) const {
    while (read() != message) __builtin_amdgcn_s_sleep(1);
  }

 private:
  unsigned* word_;
};

CW_DEVICE void lead_rendezvous(unsigned* words, unsigned waves) {
  for (unsigned i = 1; i < waves; i++) Mailbox(words + i).send(Mailbox::asked);
  for (unsigned i = 1; i < waves; i++) Mailbox(words + i).await(Mailbox::answered);
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");
  for (unsigned i = 1; i < waves; i++) Mailbox(words + i).send(Mailbox::released);
  for (unsigned i = 1; i < waves; i++) Mailbox(words + i).await(Mailbox::gone);
}

CW_DEVICE void join_rendezvous(Mailbox mailbox) {
  mailbox.await(Mailbox::asked);
  // The first question may have been left-over content, in which case the real one follows.
  for (unsigned message; (message = mailbox.read()) != Mailbox::released;) {
    if (message == Mailbox::asked) mailbox.send(Mailbox::answered);
    __builtin_amdgcn_s_sleep(1);
  }
  mailbox.send(Mailbox::gone);
}

template <unsigned TileSize>
CW_DEVICE void sync_waves() {
  // Each size has its own, as tiles of different sizes may be at their barriers at once.
  __shared__ unsigned words[most_waves];
  if (TileSize >= block_size()) return __syncthreads();
  const unsigned waves = TileSize / wave_size;
  const unsigned wave = __builtin_amdgcn_readfirstlane(wave_in_block());
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  if (wave % waves == 0) {
    lead_rendezvous(words + wave, waves);
  } else {
    join_rendezvous(Mailbox(words + wave));
  }
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

}  // namespace crosswave

#endif
