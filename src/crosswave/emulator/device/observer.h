// What the runtime tells a library that watches the program. emulator/checks is such a library.
//
// Unless one is loaded, `observer` is null, and each of these calls is a branch not taken.
#pragma once

#include <array>
#include <functional>
#include <string>

#include "allocation.h"
#include "kernel_abi.h"

namespace crosswave {

struct ObservedStream {
  const void* identity;
  int device;
  bool is_legacy, is_blocking;
};

struct ObservedLaunch {
  const std::string& kernel;
  const KernelCode& code;
  std::array<uint32_t, 3> grid;
  size_t argument_bytes, dynamic_shared_bytes;
};

class Observer {
 public:
  // Each allocation then has pages of its own, whose protection the observer may change.
  virtual void allocated(const Allocation& allocation) = 0;
  virtual void placed_variable(char* start, size_t size, const std::string& name) = 0;
  virtual void released(const void* start, size_t size) = 0;
  // To AMD's device library, which machine code has. A size of 0 takes it back.
  virtual void lent(const void* start, size_t size) = 0;
  virtual void exported(const void* start) = 0;  // To other processes.
  virtual void given_to_graph(const void* start) = 0;
  virtual void resets(int device) = 0;
  virtual void refused_free(const void* pointer) = 0;
  virtual void refused_range(const void* start, size_t size) = 0;
  // A kernel will not run, or the program will not go on.
  virtual void gives_up(const std::string& reason) = 0;

  // Gives what the stream is to run in place of `work`.
  virtual std::function<void()> queued(const ObservedStream& stream,
                                       std::function<void()> work) = 0;

  // These come from inside a stream's work. An event's recording is known by an address.
  virtual void copies(void* target, const void* source, size_t size) = 0;
  virtual void fills(void* target, size_t size) = 0;
  virtual void library_uses(const void* operand) = 0;
  virtual void launches(const ObservedLaunch& launch, WaveContext& shared_fields) = 0;
  virtual void records(const void* recording) = 0;
  virtual void awaits(const void* recording) = 0;
  virtual void calls_host() = 0;
  virtual void stalled(const WaveContext& wave, const char* place, const std::string& hint) = 0;

  // The host has seen that this work is done.
  virtual void host_saw(const void* recording) = 0;
  virtual void host_saw(const ObservedStream& stream) = 0;
  virtual void host_saw_device(int device) = 0;

 protected:
  ~Observer() = default;
};

extern Observer* observer;

}  // namespace crosswave

// For an interpreter, whose observer the environment does not name. It comes before any device.
extern "C" void crosswave_set_observer(crosswave::Observer* observer);
