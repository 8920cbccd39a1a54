// A ring of commands in the program's memory, and the thread that stands for its GPU's processor.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>

#include "grid.h"
#include "interface.h"

namespace crosswave::kfd {

int create_queue(CreateQueue& request);
int update_queue(UpdateQueue& request);
int destroy_queue(uint32_t& id);
int make_cooperative(uint32_t& id);

constexpr uint64_t kDoorbellOffsets = uint64_t(1) << 60;
// For mmap. Null on failure.
char* map_doorbells(uint64_t offset, char* address, size_t size);

// A doorbell is plain memory, so queues poll, ever more slowly. This has them look at once.
void wake_queues();

class Queue {
 public:
  Queue(const CreateQueue& request, volatile uint32_t* doorbell);
  virtual ~Queue() = default;

  void serve();
  // Returns once its thread has ended.
  void stop();
  // False if the queue is stopped first.
  bool wait_until(const std::function<bool()>& condition);
  // Runs the grid, unless the queue is stopped first.
  void run(Grid& grid);

  // Each tells the user and the runtime, and ends the queue's work.
  void refuse(Exception exception, const std::string& message);
  void raise(Exception exception);
  void fault(const std::string& message, const void* address);

  const int device;
  std::atomic<bool> is_paused = false, is_cooperative = false, is_stopped = false;

 protected:
  // Runs the command at `position`, and moves past it.
  virtual void step() = 0;
  void advance(uint64_t distance);

  char* const ring;
  const size_t ring_bytes;
  uint64_t position = 0;  // In packets for AQL, and in bytes for SDMA.
  std::shared_lock<std::shared_mutex> keeps_memory_still;

 private:
  bool has_work();

  uint64_t *const write_pointer_, *const read_pointer_;
  const SaveAreaHeader* const save_area_;
  volatile uint32_t* const doorbell_;
  uint32_t last_rung_ = *doorbell_;
  uint64_t end_ = 0;
  std::mutex mutex_;
  Grid* running_ = nullptr;
  std::atomic<bool> has_ended_ = false;
};

std::shared_ptr<Queue> aql_queue(const CreateQueue& request, volatile uint32_t* doorbell);
std::shared_ptr<Queue> sdma_queue(const CreateQueue& request, volatile uint32_t* doorbell);

}  // namespace crosswave::kfd
