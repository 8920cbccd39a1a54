// Memory and events that other processes can open.
#pragma once

#include "event.h"

namespace crosswave {

inline SharedEvent* make_shared_event() { unsupported("hipEventInterprocess"); }

}  // namespace crosswave
