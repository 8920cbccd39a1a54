#include "compiler.h"

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <memory>

#include "../../companion/service.h"
#include "messages.h"
#include "support.h"

namespace crosswave {
namespace {

class Helper {
 public:
  std::string ask(const Settings& gpu, const std::string& job, const cw_message& request) {
    std::lock_guard lock(mutex_);
    if (owner_ != getpid()) start(gpu);
    cw_message reply = {};
    if (!cw_exchange(socket_, job.c_str(), &request, &reply)) {
      close(socket_);
      owner_ = 0;
      die("the kernel compiler stopped", "run 'crosswave doctor'");
    }
    const cw_field field = cw_find_field(&reply, "log", 0);
    const std::string log(field.data, field.size);
    std::free(reply.data);
    return log;
  }

 private:
  void start(const Settings& gpu) {
    std::vector<const char*> command;
    for (const std::string& word : gpu.helper_command) command.push_back(word.c_str());
    command.push_back(nullptr);
    if ((socket_ = cw_start_service(command.data())) < 0) {
      die(format("cannot start the kernel compiler, %s: %s", command[0], std::strerror(-socket_)));
    }
    owner_ = getpid();
  }

  std::mutex mutex_;
  pid_t owner_ = 0;  // A forked child needs a helper of its own.
  int socket_ = -1;
};

}  // namespace

std::string ask_compiler(const Settings& gpu, std::vector<std::string_view> words) {
  cw_message request = {};
  for (size_t index = 1; index < words.size(); index++) {
    cw_add_bytes(&request, "argument", words[index].data(), words[index].size());
  }
  const std::unique_ptr<char, decltype(&std::free)> owned(request.data, std::free);
  return lasting<Helper>().ask(gpu, std::string(words[0]), request);
}

}  // namespace crosswave
