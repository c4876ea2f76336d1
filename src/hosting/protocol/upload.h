// Games as a worker sends them: one zstd frame of a heading and then records, all from one job.
#pragma once

#include "data/games/game_record.h"
#include "hosting/protocol/messages.h"

namespace kiai::hosting {

// With its report an upload still fits NATS's usual limit of 1 MiB.
inline constexpr std::size_t kMaxPackedUploadBytes = 960 << 10;
inline constexpr std::size_t kMaxUnpackedUploadBytes = 2 << 20;

struct Upload {
  UploadLabel label;
  std::vector<data::GameRecord> games;

  bool operator==(const Upload&) const = default;
};

// What comes before `first` and the other games of its job, which are all counted in one way.
std::string upload_heading(const UploadLabel& label, const data::GameRecord& first);
// Throws for a game with more than a host can check, such as a teacher's labels.
void append_to_upload(std::string& plain, const data::GameRecord& game);
std::string pack_upload(const Upload& upload);

// Throws with the cause alone.
Upload unpack_upload(std::string_view packed);

std::string upload_id(std::string_view packed);

// As in "0.1.0+3fa2c4d19b07". It ends up in logs and commands.
bool is_build_name(std::string_view name);

}  // namespace kiai::hosting
