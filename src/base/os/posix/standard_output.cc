#include "base/os/standard_output.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace kiai {

bool is_output_open() {
  // With no events asked for, poll reports only errors and hang-ups.
  pollfd request{STDOUT_FILENO, 0, 0};
  return ::poll(&request, 1, 0) <= 0 && (::fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

}  // namespace kiai
