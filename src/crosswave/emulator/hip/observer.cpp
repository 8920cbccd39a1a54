#include "observer.h"

#include <dlfcn.h>

#include <cstdlib>

#include "errors.h"
#include "support.h"

namespace crosswave {

// Before the program's own constructors, which may allocate.
[[gnu::constructor]] static void load_observer() {
  const char* path = std::getenv("CROSSWAVE_EMULATOR_OBSERVER");
  if (!path || is_hosted()) return;
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) die(format("cannot load the checks: %s", dlerror()), "run 'crosswave doctor'");
  observer = reinterpret_cast<Observer* (*)()>(dlsym(library, "crosswave_observer"))();
}

}  // namespace crosswave

void crosswave_set_observer(crosswave::Observer* observer) { crosswave::observer = observer; }
