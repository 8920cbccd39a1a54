#include "site.h"

#include <cstdio>

#include "support.h"

namespace crosswave::checks {

KernelFacts::KernelFacts(const char* text) {
  for (const std::string& line : split(text, '\n')) {
    size_t a, b, c, d, e;
    int rest;
    if (line.starts_with("{")) {
      places.push_back(line);
    } else if (std::sscanf(line.c_str(), "shared %zu %zu %n", &a, &b, &rest) == 2) {
      shared.push_back({a, b, demangle(line.substr(rest))});
    } else if (std::sscanf(line.c_str(), "machine %zu %n", &a, &rest) == 1) {
      is_machine_code = true, acquires = a, left_out = line.substr(rest);
      hides_order = left_out.find("\"race\"") != left_out.npos;
    } else if (std::sscanf(line.c_str(), "kernel %zu %zu %zu %zu %zu", &a, &b, &c, &d, &e) == 5) {
      sites = a, groups = b, has_clock = c, publishes = d, warp_lanes = e;
    }
  }
}

}  // namespace crosswave::checks
