// nvJitLink needs nothing of AMD's: Crosswave links.
#include <string.h>

#include "../../../companion/service.h"
#include "crosswave/level.h"
