#include "hosting/protocol/upload.h"

#include <fmt/format.h>

#include <algorithm>

#include "data/compression.h"

namespace kiai::hosting {
namespace {

constexpr std::string_view kUploadMagic = "kiaiload";
// Games that are counted by their rules need the second. Others keep the first, for older hosts.
constexpr std::uint32_t kPlainUploadVersion = 1;
constexpr std::uint32_t kUploadVersion = 2;
// Both hold records in the plain layout. A later one has room for targets that no audit checks.
constexpr int kRecordVersionInUpload = 2;
static_assert(data::GameRecord::kPlainVersion == kRecordVersionInUpload,
              "raise the versions of uploads too");

Upload read_upload(std::string_view plain) {
  ByteReader heading(plain);
  if (heading.take(kUploadMagic.size()) != kUploadMagic)
    throw Error("it is not an upload of kiai games");
  const auto version = heading.read<std::uint32_t>();
  if (version < kPlainUploadVersion || version > kUploadVersion) {
    throw Error(fmt::format("it has format version {}, and this kiai reads up to {}", version,
                            kUploadVersion));
  }
  const Envelope envelope = Envelope::open(heading.rest());
  Upload upload{from_message<UploadLabel>(envelope.label)};
  if (!is_build_name(upload.label.build)) throw Error("it does not name its build");
  for (ByteReader records(envelope.content); !records.rest().empty();) {
    data::GameRecord& game = upload.games.emplace_back(data::read_record(records));
    game.is_counted_by_rules = version > kPlainUploadVersion;
    if (game.is_counted_by_rules) data::read_scoring_rules(records, game.rules);
  }
  return upload;
}

}  // namespace

std::string upload_heading(const UploadLabel& label, const data::GameRecord& first) {
  std::string bytes(kUploadMagic);
  append_bytes(bytes, first.is_counted_by_rules ? kUploadVersion : kPlainUploadVersion);
  return bytes + Envelope{to_message(label), ""}.wrapped();
}

void append_to_upload(std::string& plain, const data::GameRecord& game) {
  if (!game.is_counted_by_rules) return data::append_record(plain, game);
  data::GameRecord by_area = game;
  by_area.rules = game.rules.as_plain();
  by_area.is_counted_by_rules = false;
  data::append_record(plain, by_area);
  data::append_scoring_rules(plain, game.rules);
}

std::string pack_upload(const Upload& upload) {
  std::string bytes = upload_heading(
      upload.label, upload.games.empty() ? data::GameRecord() : upload.games.front());
  for (const data::GameRecord& game : upload.games) append_to_upload(bytes, game);
  return data::compress(bytes);
}

Upload unpack_upload(std::string_view packed) {
  Upload upload = read_upload(data::decompress(packed, kMaxUnpackedUploadBytes));
  if (upload.games.empty()) throw Error("it holds no game");
  return upload;
}

std::string upload_id(std::string_view packed) { return to_hex(sha256(packed)).substr(0, 32); }

bool is_build_name(std::string_view name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) || c == '.' || c == '+' || c == '-';
  };
  return !name.empty() && name.size() <= 40 && std::ranges::all_of(name, is_plain);
}

}  // namespace kiai::hosting
