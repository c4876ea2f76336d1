#include "hosting/protocol/upload.h"

#include <fmt/format.h>

#include <algorithm>

#include "data/compression.h"

namespace kiai::hosting {
namespace {

constexpr std::string_view kUploadMagic = "kiaiload";
constexpr std::uint32_t kUploadVersion = 1;
constexpr int kRecordVersionInUpload = 2;
static_assert(data::GameRecord::kPlainVersion == kRecordVersionInUpload,
              "raise kUploadVersion too");

Upload read_upload(std::string_view plain) {
  ByteReader heading(plain);
  if (heading.take(kUploadMagic.size()) != kUploadMagic)
    throw Error("it is not an upload of kiai games");
  if (const auto version = heading.read<std::uint32_t>(); version != kUploadVersion) {
    throw Error(
        fmt::format("it has format version {}, and this kiai reads {}", version, kUploadVersion));
  }
  const Envelope envelope = Envelope::open(heading.rest());
  Upload upload{from_message<UploadLabel>(envelope.label)};
  if (!is_build_name(upload.label.build)) throw Error("it does not name its build");
  for (ByteReader records(envelope.content); !records.rest().empty();) {
    upload.games.push_back(data::read_record(records));
  }
  return upload;
}

}  // namespace

std::string upload_heading(const UploadLabel& label) {
  std::string bytes(kUploadMagic);
  append_bytes(bytes, kUploadVersion);
  return bytes + Envelope{to_message(label), ""}.wrapped();
}

std::string pack_upload(const Upload& upload) {
  std::string bytes = upload_heading(upload.label);
  for (const data::GameRecord& game : upload.games) data::append_record(bytes, game);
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
