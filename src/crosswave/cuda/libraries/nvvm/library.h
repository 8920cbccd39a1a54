// libNVVM needs nothing of AMD's: Crosswave compiles.
#include "../../../companion/program.h"
