// Memory that a graph allocates and frees.
#pragma once

#include "stream.h"

namespace crosswave {

inline hipError_t use_graph_memory(void*) { unsupported("graph memory"); }
inline hipError_t free_in_order(Stream&, void*) { unsupported("stream-ordered memory"); }

}  // namespace crosswave
