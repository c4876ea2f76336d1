// The safetensors container, which holds both nets and checkpoints. Ours also carry a format name,
// a format version and a CRC-32 of their content in the metadata.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/files.h"

namespace kiai::net {

class ByteStream;

struct StoredTensor {
  std::vector<std::int64_t> shape;
  std::vector<float> values;

  bool operator==(const StoredTensor&) const = default;
};

using TensorMap = std::map<std::string, StoredTensor>;
using Metadata = std::map<std::string, std::string>;

struct TensorFile {
  Metadata metadata;
  TensorMap tensors;
  std::map<std::string, std::string> blobs;  // Tensors of bytes.

  // These throw if the entry is missing.
  const std::string& text(const std::string& key) const;
  const StoredTensor& tensor(const std::string& name) const;
  // These move it out, too.
  StoredTensor take(const std::string& name);
  std::string take_blob(const std::string& name);
};

struct FileFormat {
  std::string_view name;
  int version;  // The one written, and the newest that can be read.
  int oldest_version = 1;
};

// A tensor is stored as fp16 when that loses nothing, and otherwise as fp32.
std::string encode_safetensors(const TensorFile& file, FileFormat format);

// Throws, with the cause, unless `bytes` is a whole and undamaged file of `format`.
TensorFile decode_safetensors(std::string_view bytes, FileFormat format);
TensorFile decode_safetensors(ByteStream& stream, FileFormat format);

// The metadata of one of our files, of any version. It reads the header alone, so it is quick, and
// does not check the checksum. Empty unless the file is of the format with that name.
Metadata peek_metadata(const Path& file, std::string_view format_name);
// Likewise from the header alone.
bool has_format(std::string_view bytes, std::string_view format_name);

}  // namespace kiai::net
