// What an assistant needs to join a run: where its trainer listens, and a secret key.
#pragma once

#include <string>

#include "base/io/files.h"

namespace kiai::train {

struct Ticket {
  static constexpr const char* kFileName = "trainer-ticket.txt";
  // A process hands its ticket to its children in this variable, which other users cannot see.
  static constexpr const char* kVariable = "KIAI_TICKET";
  // In place of a file, it stands for that variable.
  static constexpr const char* kInherited = "env";

  std::string address;
  std::string key;

  static Ticket draw(std::string address);
  // Keeps the key that `file` has, so that assistants can come back after a restart.
  static Ticket issue(std::string address, const Path& file);
  static Ticket read(const Path& file);

  std::string text() const { return address + "/" + key; }
};

}  // namespace kiai::train
