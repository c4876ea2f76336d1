// Writes an ONNX model of opset 13, which the runtimes of phones and browsers all take. It knows
// the format and nothing of Go.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace kiai::net {

class OnnxBuilder {
 public:
  using Value = std::string;  // A tensor's name.
  using Integers = std::vector<std::int64_t>;
  using Attributes = std::map<std::string, std::variant<std::int64_t, Integers>>;

  // Both are floats, of a batch of any size: `shape` leaves out that first dimension.
  Value input(const std::string& name, const Integers& shape);
  void output(const std::string& name, const Value& value, const Integers& shape);

  Value floats(std::span<const float> values, const Integers& shape);
  Value scalar(float value) { return floats({&value, 1}, {}); }
  Value integers(const Integers& values);

  Value node(const std::string& type, const std::vector<Value>& inputs,
             const Attributes& attributes = {});

  // The file's bytes. Throws if they would pass the format's limit.
  std::string finish(const std::map<std::string, std::string>& metadata) const;

 private:
  Value next_name() { return "t" + std::to_string(names_++); }
  Value constant(int type, std::string_view bytes, const Integers& shape);
  void add_node(const std::string& type, const std::vector<Value>& inputs, const Value& result,
                const Attributes& attributes);

  std::string graph_;
  int names_ = 0;
};

}  // namespace kiai::net
