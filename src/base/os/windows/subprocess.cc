#include "base/os/subprocess.h"

#include <fmt/format.h>

#include <array>

#include "base/error.h"
#include "base/os/windows/win32.h"

namespace kiai {
namespace {

struct CloseOnRelease {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using OwnedHandle = std::unique_ptr<void, CloseOnRelease>;

// Programs split their own command line. Backslashes are special only before a quote.
std::string join_command(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    line += line.empty() ? "\"" : " \"";
    std::size_t backslashes = 0;
    for (const char letter : word) {
      if (letter == '"') line.append(backslashes + 1, '\\');
      backslashes = letter == '\\' ? backslashes + 1 : 0;
      line += letter;
    }
    line.append(backslashes, '\\') += '"';
  }
  return line;
}

std::pair<OwnedHandle, OwnedHandle> make_pipe() {
  constexpr DWORD kBufferBytes = 1 << 20;
  HANDLE reader = nullptr;
  HANDLE writer = nullptr;
  if (!succeeded(CreatePipe(&reader, &writer, nullptr, kBufferBytes))) {
    throw Error("cannot make a pipe: " + last_system_error());
  }
  return {OwnedHandle(reader), OwnedHandle(writer)};
}

OwnedHandle inheritable_copy(HANDLE handle) {
  HANDLE copy = nullptr;
  DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, TRUE,
                  DUPLICATE_SAME_ACCESS);
  return OwnedHandle(copy);
}

// It starts suspended, and inherits only the three streams.
bool spawn(const std::vector<std::string>& words, HANDLE input, HANDLE output,
           PROCESS_INFORMATION& process) {
  const std::array owned{inheritable_copy(input), inheritable_copy(output),
                         inheritable_copy(GetStdHandle(STD_ERROR_HANDLE))};
  std::array streams{owned[0].get(), owned[1].get(), owned[2].get()};

  SIZE_T bytes = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &bytes);
  std::vector<char> attributes(bytes);
  STARTUPINFOEXW start{
      .StartupInfo = {.cb = sizeof start,
                      .dwFlags = STARTF_USESTDHANDLES,
                      .hStdInput = streams[0],
                      .hStdOutput = streams[1],
                      .hStdError = streams[2]},
      .lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data())};
  InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &bytes);
  UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                            static_cast<void*>(streams.data()),
                            (streams[2] != nullptr ? 3 : 2) * sizeof(HANDLE), nullptr, nullptr);

  std::wstring line = Path(join_command(words)).native();
  const bool has_started = succeeded(
      CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE,
                     EXTENDED_STARTUPINFO_PRESENT | CREATE_NEW_PROCESS_GROUP | CREATE_SUSPENDED,
                     nullptr, nullptr, &start.StartupInfo, &process));
  DeleteProcThreadAttributeList(start.lpAttributeList);
  return has_started;
}

}  // namespace

struct Subprocess::Child {
  OwnedHandle job{CreateJobObjectW(nullptr, nullptr)};  // Closing it ends all that is in it.
  OwnedHandle process;
  OwnedHandle input;
  OwnedHandle output;
};

Subprocess::Subprocess(std::string_view command) : child_(std::make_unique<Child>()) {
  const std::vector<std::string> words = split_command(command);
  auto [childs_input, input] = make_pipe();
  auto [output, childs_output] = make_pipe();
  PROCESS_INFORMATION process{};
  if (!spawn(words, childs_input.get(), childs_output.get(), process)) throw cannot_run(words[0]);

  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  SetInformationJobObject(child_->job.get(), JobObjectExtendedLimitInformation, &limits,
                          sizeof limits);
  AssignProcessToJobObject(child_->job.get(), process.hProcess);
  ResumeThread(OwnedHandle(process.hThread).get());

  DWORD mode = PIPE_NOWAIT;
  SetNamedPipeHandleState(input.get(), &mode, nullptr, nullptr);
  child_->process.reset(process.hProcess);
  child_->input = std::move(input);
  child_->output = std::move(output);
}

Subprocess::~Subprocess() {
  child_->input.reset();
  WaitForSingleObject(child_->process.get(), static_cast<DWORD>(1000 * kSecondsToLeave));
}

void Subprocess::write_line(std::string_view line) const {
  const std::string bytes = std::string(line) + '\n';
  DWORD sent = 0;
  if (WriteFile(child_->input.get(), bytes.data(), bytes.size(), &sent, nullptr) == FALSE) {
    throw Error("it exited");
  }
  if (sent != bytes.size()) throw Error("it does not read its input");
}

void Subprocess::receive(Seconds timeout) {
  if (!wait_until_readable(child_->output.get(), timeout.count())) return;
  std::array<char, 4096> block{};
  DWORD count = 0;
  if (ReadFile(child_->output.get(), block.data(), block.size(), &count, nullptr) == FALSE) {
    throw Error("it exited");
  }
  unread_.append(block.data(), count);
}

}  // namespace kiai
