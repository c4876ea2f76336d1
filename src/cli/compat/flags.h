// The flags of KataGo and Leela Zero, and what each is among our options.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/io/files.h"
#include "base/options/options.h"
#include "engine/settings.h"

namespace kiai::cli {

struct ForeignFlag {
  enum class Effect : std::uint8_t {
    kSets,
    kNone,    // About that engine's own machinery.
    kUnused,  // It changes how that engine plays, but not how we do.
  };

  // Sets options from a value that cannot go to one as it is. False for a bad value.
  using Convert = bool (*)(std::string_view value, Settings& ours);

  std::string_view name;  // Without dashes.
  char letter = 0;
  bool takes_value = false;
  Effect effect = Effect::kNone;
  std::string_view option;
  std::string_view implied;  // The option's value, if the flag takes none.
  Convert convert = nullptr;
  std::string_view accepts;  // What `convert` takes.
};

// The flags of `command` in that dialect.
std::span<const ForeignFlag> foreign_flags(engine::Dialect dialect, std::string_view command);

// The options that the dialect's engine fills from files in set places, where those files exist.
Settings default_files(engine::Dialect dialect, std::string_view command, const Path& program);

}  // namespace kiai::cli
