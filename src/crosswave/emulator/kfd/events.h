// Events, on which the runtime's threads sleep until a GPU interrupts. Source: kfd_events.c.
#pragma once

#include "interface.h"

namespace crosswave::kfd {

int create_event(CreateEvent& request);
int destroy_event(uint32_t& id);
int set_event(uint32_t& id);
int reset_event(uint32_t& id);
int wait_for_events(WaitForEvents& request);

// Sets each event whose slot in the signal page a GPU has written. `hint` is tried first.
void interrupt(uint32_t hint = 0);
// False if nobody has an event for it.
bool raise_memory_fault(int device, const void* address);

}  // namespace crosswave::kfd
