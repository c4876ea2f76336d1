#include "net/safetensors.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/bytes.h"
#include "base/numeric.h"
#include "base/text.h"

namespace kiai {
namespace {

using Json = nlohmann::json;

constexpr const char* kMetadataKey = "__metadata__";
constexpr std::uint64_t kMaxHeaderBytes = 16 << 20;

// Covers the metadata too: a flipped digit in an op list is as harmful as one in a weight.
std::string checksum(const Metadata& metadata, std::string_view data) {
  uLong crc = 0;
  const auto add = [&](std::string_view bytes) {
    if (!bytes.empty())
      crc = crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  };
  for (const auto& [key, value] : metadata) {
    if (key == "crc32") continue;
    add(key);
    add(value);
  }
  add(data);
  return fmt::format("{:08x}", crc);
}

void check_format(const Metadata& metadata, FileFormat format) {
  const auto name = metadata.find("format");
  if (name == metadata.end() || name->second != format.name) {
    throw Error(fmt::format(
        "it is {}, not a {}",
        name == metadata.end() ? "another program's safetensors file" : "a " + name->second,
        format.name));
  }
  const auto version = metadata.find("version");
  const int number = version == metadata.end() ? 0 : parse_number<int>(version->second).value_or(0);
  if (number < 1) throw Error("it has no format version");
  if (number > format.version) {
    throw Error(fmt::format("it has format version {}, and this kiai reads up to {}; upgrade kiai",
                            number, format.version));
  }
}

// `unclaimed` counts down, so that overlapping tensors cannot multiply the memory taken.
StoredTensor decode_tensor(const Json& entry, std::string_view data, std::uint64_t& unclaimed) {
  const auto type = entry.at("dtype").get<std::string>();
  if (type != "F16" && type != "F32") throw Error(fmt::format("it holds {} values", type));
  const std::size_t width = type == "F16" ? sizeof(Half) : sizeof(float);
  const auto begin = entry.at("data_offsets").at(0).get<std::uint64_t>();
  const auto end = entry.at("data_offsets").at(1).get<std::uint64_t>();
  if (end > data.size()) throw Error("it is cut off");

  StoredTensor tensor{entry.at("shape").get<std::vector<std::int64_t>>(), {}};
  auto stated_bytes = static_cast<double>(width);
  for (const std::int64_t extent : tensor.shape) stated_bytes *= static_cast<double>(extent);
  if (begin > end || end - begin > unclaimed || stated_bytes != static_cast<double>(end - begin)) {
    throw Error("a tensor's shape does not match its bytes");
  }
  unclaimed -= end - begin;

  ByteReader reader(data.substr(begin, end - begin));
  tensor.values.resize((end - begin) / width);
  for (float& value : tensor.values) {
    value = width == sizeof(Half) ? from_half(reader.read<Half>()) : reader.read<float>();
  }
  return tensor;
}

}  // namespace

const std::string& TensorFile::text(const std::string& key) const {
  const auto found = metadata.find(key);
  if (found == metadata.end()) throw Error(fmt::format("its metadata lacks '{}'", key));
  return found->second;
}

const StoredTensor& TensorFile::tensor(const std::string& name) const {
  const auto found = tensors.find(name);
  if (found == tensors.end()) throw Error(fmt::format("it lacks the tensor '{}'", name));
  return found->second;
}

StoredTensor TensorFile::take(const std::string& name) {
  tensor(name);
  return std::move(tensors.extract(name).mapped());
}

std::string encode_safetensors(const TensorFile& file, FileFormat format) {
  Json header;
  std::string data;
  for (const auto& [name, tensor] : file.tensors) {
    const bool narrow = std::ranges::all_of(
        tensor.values, [](float value) { return from_half(to_half(value)) == value; });
    const std::size_t begin = data.size();
    if (narrow) {
      for (const float value : tensor.values) append_bytes(data, to_half(value));
    } else {
      data += bytes_of<float>(tensor.values);
    }
    header[name] = {{"dtype", narrow ? "F16" : "F32"},
                    {"shape", tensor.shape},
                    {"data_offsets", {begin, data.size()}}};
  }
  Metadata metadata = file.metadata;
  metadata["format"] = format.name;
  metadata["version"] = std::to_string(format.version);
  metadata["crc32"] = checksum(metadata, data);
  header[kMetadataKey] = metadata;

  std::string text = header.dump();
  text.resize(round_up<std::size_t>(text.size(), 8), ' ');
  std::string bytes;
  append_bytes(bytes, std::uint64_t{text.size()});
  return bytes + text + data;
}

TensorFile decode_safetensors(std::string_view bytes, FileFormat format) {
  if (bytes.empty()) throw Error("it is empty");
  ByteReader reader(bytes);
  const auto header_bytes = reader.read<std::uint64_t>();
  if (header_bytes > kMaxHeaderBytes) throw Error("it is not a safetensors file");
  const std::string_view text = reader.take(header_bytes);
  const std::string_view data = reader.rest();

  TensorFile file;
  try {
    const Json header = Json::parse(text);
    if (header.contains(kMetadataKey)) header.at(kMetadataKey).get_to(file.metadata);
    check_format(file.metadata, format);
    std::uint64_t unclaimed = data.size();
    for (const auto& [name, entry] : header.items()) {
      if (name != kMetadataKey) file.tensors[name] = decode_tensor(entry, data, unclaimed);
    }
  } catch (const Json::exception&) {
    throw Error("its header is damaged");
  }
  if (file.text("crc32") != checksum(file.metadata, data)) {
    throw Error("its content does not match its checksum");
  }
  for (const char* key : {"format", "version", "crc32"}) file.metadata.erase(key);
  return file;
}

}  // namespace kiai
