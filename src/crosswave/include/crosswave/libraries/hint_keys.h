/* The keys of the maths libraries' hints, apart from those of the runtime's. */
#ifndef CROSSWAVE_LIBRARIES_HINT_KEYS_H
#define CROSSWAVE_LIBRARIES_HINT_KEYS_H

#include "../hint_list.h"

enum {
  cw_math_mode_hint = 100,
  cw_scale_type_hint,
  cw_light_handle_hint,
  cw_plan_hint,
  cw_multiprocessors_hint,
  cw_emulation_hint
};

#endif
