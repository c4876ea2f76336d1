#include "net/formats/native/safetensors.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/io/bytes.h"
#include "base/numeric.h"
#include "base/text/text.h"
#include "net/formats/byte_stream.h"

namespace kiai::net {
namespace {

using Json = nlohmann::json;

constexpr const char* kMetadataKey = "__metadata__";
constexpr std::uint64_t kMaxHeaderBytes = 16 << 20;

// Covers the metadata too: a flipped digit in an op list is as harmful as one in a weight.
class ContentChecksum {
 public:
  explicit ContentChecksum(const Metadata& metadata) {
    for (const auto& [key, value] : metadata) {
      if (key == "crc32") continue;
      add(key);
      add(value);
    }
  }

  void add(std::string_view bytes) {
    if (bytes.empty()) return;
    crc_ = crc32_z(crc_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  }
  std::string hex() const { return fmt::format("{:08x}", crc_); }

 private:
  uLong crc_ = 0;
};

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
  if (number < format.oldest_version) {
    throw Error(fmt::format("it has format version {}, which no release of kiai wrote", number));
  }
  if (number > format.version) {
    throw Error(fmt::format("it has format version {}, and this kiai reads up to {}; upgrade kiai",
                            number, format.version));
  }
}

// One tensor as the header describes it.
struct TensorEntry {
  std::string name;
  std::string type;
  std::vector<std::int64_t> shape;
  std::pair<std::int64_t, std::int64_t> offsets;
};

std::vector<std::int64_t> stored_extents(const Json& list) {
  const auto is_extent = [](const Json& value) {
    return value.is_number_unsigned() && value.get<std::int64_t>() >= 0;
  };
  if (!std::all_of(list.begin(), list.end(), is_extent)) throw Error("its header is damaged");
  return list.get<std::vector<std::int64_t>>();
}

TensorEntry decode_entry(const std::string& name, const Json& entry) {
  const auto type = entry.at("dtype").get<std::string>();
  static const std::map<std::string, double> widths{{"U8", 1}, {"F16", 2}, {"F32", 4}};
  if (!widths.contains(type)) throw Error(fmt::format("it holds {:.20} values", type));
  const std::vector<std::int64_t> shape = stored_extents(entry.at("shape"));
  const std::vector<std::int64_t> offsets = stored_extents(entry.at("data_offsets"));
  double stated_bytes = widths.at(type);
  for (const std::int64_t extent : shape) stated_bytes *= static_cast<double>(extent);
  if (offsets.size() != 2 || stated_bytes != static_cast<double>(offsets[1] - offsets[0])) {
    throw Error("a tensor's shape does not match its bytes");
  }
  return {name, type, shape, {offsets[0], offsets[1]}};
}

// Returns the tensors in the order of their data.
std::vector<TensorEntry> read_header(ByteStream& stream, FileFormat format, Metadata& metadata) {
  std::vector<std::uint64_t> length;
  stream.read(1, length);
  if (length[0] > kMaxHeaderBytes) throw Error("it is not a safetensors file");
  std::vector<char> text;
  stream.read(length[0], text);
  std::vector<TensorEntry> entries;
  try {
    const Json header = Json::parse(text);
    if (header.contains(kMetadataKey)) header.at(kMetadataKey).get_to(metadata);
    check_format(metadata, format);
    for (const auto& [name, entry] : header.items()) {
      if (name != kMetadataKey) entries.push_back(decode_entry(name, entry));
    }
  } catch (const Json::exception&) {
    throw Error("its header is damaged");
  }
  std::ranges::sort(entries, {}, &TensorEntry::offsets);
  return entries;
}

std::vector<float> read_values(ByteStream& stream, const TensorEntry& entry,
                               ContentChecksum& checksum) {
  const std::size_t bytes = entry.offsets.second - entry.offsets.first;
  std::vector<float> values;
  if (entry.type == "F32") {
    stream.read(bytes / sizeof(float), values);
    checksum.add(bytes_of<float>(values));
    return values;
  }
  std::vector<Half> halves;
  stream.read(bytes / sizeof(Half), halves);
  checksum.add(bytes_of<Half>(halves));
  values.resize(halves.size());
  std::ranges::transform(halves, values.begin(), from_half);
  return values;
}

std::string read_blob(ByteStream& stream, const TensorEntry& entry, ContentChecksum& checksum) {
  std::vector<char> bytes;
  stream.read(entry.offsets.second - entry.offsets.first, bytes);
  checksum.add(bytes_of<char>(bytes));
  return {bytes.begin(), bytes.end()};
}

Metadata metadata_in_header(ByteStream& stream, std::string_view format_name) {
  Metadata metadata;
  try {
    read_header(stream, {format_name, std::numeric_limits<int>::max()}, metadata);
  } catch (const Error&) {
    return {};
  }
  return metadata;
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

std::string TensorFile::take_blob(const std::string& name) {
  if (!blobs.contains(name)) throw Error(fmt::format("it lacks the tensor '{}'", name));
  return std::move(blobs.extract(name).mapped());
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
  for (const auto& [name, blob] : file.blobs) {
    header[name] = {{"dtype", "U8"},
                    {"shape", Json::array({blob.size()})},
                    {"data_offsets", {data.size(), data.size() + blob.size()}}};
    data += blob;
  }
  Metadata metadata = file.metadata;
  metadata["format"] = format.name;
  metadata["version"] = std::to_string(format.version);
  ContentChecksum checksum(metadata);
  checksum.add(data);
  metadata["crc32"] = checksum.hex();
  header[kMetadataKey] = metadata;

  std::string text = header.dump();
  text.resize(round_up<std::size_t>(text.size(), 8), ' ');
  std::string bytes;
  append_bytes(bytes, std::uint64_t{text.size()});
  data.insert(0, bytes + text);
  return data;
}

Metadata peek_metadata(const Path& file, std::string_view format_name) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(file, unreadable)) return {};
  const Descriptor source(file, Access::kRead);
  ByteStream stream(source, std::numeric_limits<std::int64_t>::max());
  return metadata_in_header(stream, format_name);
}

bool has_format(std::string_view bytes, std::string_view format_name) {
  ByteStream stream(bytes);
  return !metadata_in_header(stream, format_name).empty();
}

TensorFile decode_safetensors(std::string_view bytes, FileFormat format) {
  ByteStream stream(bytes);
  return decode_safetensors(stream, format);
}

TensorFile decode_safetensors(ByteStream& stream, FileFormat format) {
  if (stream.peek().empty()) throw Error("it is empty");
  TensorFile file;
  const std::vector<TensorEntry> entries = read_header(stream, format, file.metadata);
  ContentChecksum checksum(file.metadata);
  std::int64_t offset = 0;
  for (const TensorEntry& entry : entries) {
    if (entry.offsets.first != offset) throw Error("its tensors overlap or leave a gap");
    if (entry.type == "U8") {
      file.blobs[entry.name] = read_blob(stream, entry, checksum);
    } else {
      file.tensors[entry.name] = {entry.shape, read_values(stream, entry, checksum)};
    }
    offset = entry.offsets.second;
  }
  if (!stream.peek().empty()) throw Error("more follows its last tensor");
  if (file.text("crc32") != checksum.hex()) throw Error("its content does not match its checksum");
  for (const char* key : {"format", "version", "crc32"}) file.metadata.erase(key);
  return file;
}

}  // namespace kiai::net
