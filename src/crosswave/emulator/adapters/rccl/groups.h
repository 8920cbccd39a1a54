// The calls between ncclGroupStart and ncclGroupEnd. Any other call is a group of its own.
#pragma once

#include "plans.h"

namespace adapter {

// Work for the host. `then` follows a job that ends well, and may add more.
void add_setup(std::shared_ptr<Job> job, std::function<void()> then);
void add_request(const Request& request);

// Makes these calls as one group, or as a part of the open one, which fails if they do.
void in_group(const std::function<void()>& calls);
bool is_in_group();

}  // namespace adapter
