// Advice about managed memory. Where that lies is only a matter of speed, so the advice is checked
// and kept to be read back.
#pragma once

namespace crosswave {

// For a new allocation, as an earlier one may have had its address.
void forget_advice(const void* start);

}  // namespace crosswave
