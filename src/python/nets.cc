// Nets. An op list crosses to Python as its file holds it (docs/formats.md), so nothing here knows
// an op.
#include "python/nets.h"

#include <fmt/format.h>

#include "backend/factory.h"
#include "go/notation.h"
#include "net/graph/wiring.h"
#include "net/inputs/extended_codec.h"
#include "net/inputs/leela_codec.h"
#include "net/inputs/sai_codec.h"
#include "net/model/named_nets.h"
#include "python/bindings.h"
#include "python/function_backend.h"

namespace kiai::python {
namespace {

// A batch's inputs, with a float for each bit.
class InputArrays {
 public:
  InputArrays(const net::NetTraits& traits, go::BoardSize size) : traits_(traits), size_(size) {}

  void add(net::NetInput input) {
    planes_.resize(planes_.size() + traits_.planes * input.points.size());
    auto next = planes_.end() - traits_.planes * size_.area();
    for (int plane = 0; plane < traits_.planes; ++plane) {
      for (const std::uint32_t word : input.points) *next++ = static_cast<float>(word >> plane & 1);
    }
    globals_.insert(globals_.end(), input.globals.begin(), input.globals.end());
    ++count_;
  }

  py::tuple take() {
    return py::make_tuple(
        array_of(std::move(planes_), {count_, traits_.planes, size_.height, size_.width}),
        array_of(std::move(globals_), {count_, traits_.globals}));
  }

 private:
  net::NetTraits traits_;
  go::BoardSize size_;
  int count_ = 0;
  std::vector<float> planes_;
  std::vector<float> globals_;
};

py::tuple encode_games(const std::string& codec_name, const std::vector<const go::Game*>& games) {
  const std::shared_ptr<const net::Codec> codec = net::make_codec(codec_name);
  const std::vector<go::Position> positions = positions_for(*codec, games);
  const go::BoardSize size = common_size(positions);
  InputArrays arrays(codec->traits(), size);
  {
    const py::gil_scoped_release unlocked;
    std::vector<std::uint32_t> points(size.area());
    std::vector<float> globals(codec->traits().globals);
    go::MoveBuffer buffer;
    for (std::size_t i = 0; i < positions.size(); ++i) {
      if (i % 1024 == 1023) check_signals();
      codec->encode(positions[i], positions[i].legal_moves(buffer), 0, {}, {points, globals});
      arrays.add({points, globals});
    }
  }
  return arrays.take();
}

// The fields of kiai.Codec.
py::tuple describe_codec(const net::Codec& codec, net::IoShape io) {
  const net::NetTraits traits = codec.traits();
  py::object size = py::none();
  if (traits.only_size) size = py::make_tuple(traits.only_size->width, traits.only_size->height);
  return py::make_tuple(codec.name(), traits.planes, io.globals, io.spatial_outputs,
                        io.vector_outputs, size);
}

py::tuple describe_named_codec(const std::string& name) {
  if (name == net::native::kName) {
    return describe_codec(*net::native::codec(), net::native::kIoShape);
  }
  if (name == net::extended::kName) {
    return describe_codec(*net::extended::codec(), net::extended::kIoShape);
  }
  if (!name.starts_with(fmt::format("{} format=", net::leela::kName))) {
    throw UsageError(fmt::format(
        "'{}' names no codec; give kiai-1, kiai-2, 'leela-zero format=1 side=N', or the "
        "codec of a net that you have loaded",
        name));
  }
  const std::shared_ptr<const net::Codec> codec = net::make_codec(name);
  return describe_codec(*codec, net::leela::io_shape(codec->traits().only_size->width));
}

AnyNet net_of_tensors(const net::Metadata& metadata,
                      const std::map<std::string, FloatArray>& tensors) {
  net::TensorFile file{metadata, {}};
  for (const auto& [name, array] : tensors) {
    file.tensors[name] = {{array.shape(), array.shape() + array.ndim()},
                          {array.data(), array.data() + array.size()}};
  }
  const py::gil_scoped_release unlocked;
  return net_of_ops(net::decode_net(net::encode_safetensors(file, net::kNetFormat)));
}

const net::Net& ops_of(const AnyNet& net) {
  if (net.ops) return *net.ops;
  throw UsageError("this net is a Python function, so it has no op list to show or to save");
}

py::tuple tensors_of_net(const AnyNet& net) {
  net::TensorFile file;
  {
    const py::gil_scoped_release unlocked;
    file = net::decode_safetensors(net::encode_net(ops_of(net)), net::kNetFormat);
  }
  py::dict tensors;
  for (auto& [name, tensor] : file.tensors) {
    tensors[py::str(name)] =
        array_of(std::move(tensor.values), {tensor.shape.begin(), tensor.shape.end()});
  }
  return py::make_tuple(file.metadata, tensors);
}

// The codec reads its rows unchecked, so it must agree to their shape.
void require_outputs(const net::Codec& codec, net::IoShape io) {
  net::Graph graph(codec.traits().planes, io.globals);
  if (io.spatial_outputs > 0) {
    graph.add_output(graph.add(net::wired(graph, net::kPlanesTensor, io.spatial_outputs, {})));
  }
  const net::TensorId pooled = graph.add(net::Pool{net::kPlanesTensor});
  graph.add_output(graph.add(net::wired(graph, pooled, io.vector_outputs, {})));
  if (!codec.fits(graph)) throw UsageError(codec.name() + " has other outputs than those");
}

AnyNet net_of_callable(const py::function& callable, const std::string& codec_name, int spatial,
                       int vector) {
  const std::shared_ptr<const net::Codec> codec = net::make_codec(codec_name);
  const net::NetTraits traits = codec->traits();
  const net::IoShape io{traits.globals, spatial, vector};
  require_outputs(*codec, io);
  // Its last owner may be a thread without the interpreter's lock.
  const std::shared_ptr<const py::function> shared(new py::function(callable),
                                                   [](const py::function* owned) {
                                                     const py::gil_scoped_acquire lock;
                                                     delete owned;
                                                   });
  const auto call = [shared, traits](const backend::Batch& batch, std::span<float> outputs) {
    InputArrays inputs(traits, batch.shape().size);
    for (int i = 0; i < batch.size(); ++i) inputs.add(batch.input(i));
    const py::gil_scoped_acquire lock;
    const FloatArray rows((*shared)(*inputs.take()));
    if (rows.size() != std::ssize(outputs)) throw UsageError("the net's outputs have another size");
    std::copy_n(rows.data(), outputs.size(), outputs.begin());
  };
  return {codec, nullptr, net_of_function(call, io, traits.only_size)};
}

}  // namespace

AnyNet net_of_ops(net::Net net) {
  const auto ops = std::make_shared<const net::Net>(std::move(net));
  return {ops->codec, ops, nullptr};
}

backend::Model AnyNet::load(backend::Backend* device) const {
  if (ops) return backend::Model::load(*device, *ops);
  return {&function_backend(), function, codec, {}};
}

std::unique_ptr<backend::Backend> open_device(const backend::BackendConfig& config,
                                              std::span<const AnyNet> nets) {
  std::vector<const net::Graph*> graphs;
  for (const AnyNet& net : nets) {
    if (net.ops) graphs.push_back(&net.ops->graph);
  }
  return graphs.empty() ? nullptr : backend::make_backend(config, graphs);
}

std::vector<go::Position> positions_for(const net::Codec& codec,
                                        const std::vector<const go::Game*>& games) {
  const std::optional<go::BoardSize> only = codec.traits().only_size;
  std::vector<go::Position> positions;
  positions.reserve(games.size());
  for (const go::Game* game : games) {
    if (game == nullptr) throw py::type_error("None is no game");
    const go::BoardSize size = positions.emplace_back(game->position()).size();
    if (only.value_or(size) == size) continue;
    throw UsageError(fmt::format("this net plays only on {}; use another for {}",
                                 go::format_board_size(*only), go::format_board_size(size)));
  }
  return positions;
}

go::BoardSize common_size(std::span<const go::Position> positions) {
  if (positions.empty()) throw UsageError("give at least one game");
  const go::BoardSize size = positions.front().size();
  if (std::ranges::count(positions, size, &go::Position::size) == std::ssize(positions))
    return size;
  throw UsageError("the games of one batch must all be on the same board");
}

void bind_nets(py::module_& module) {
  using Unlocked = py::call_guard<py::gil_scoped_release>;
  py::class_<AnyNet>(module, "Net")
      .def("has_ops", [](const AnyNet& net) { return net.ops != nullptr; })
      .def("codec",
           [](const AnyNet& net) {
             return describe_codec(*net.codec,
                                   net.ops ? net.ops->graph.io_shape() : net.function->io());
           })
      .def("provenance",
           [](const AnyNet& net) { return net.ops ? net.ops->provenance : net::Metadata(); })
      .def("tensors", tensors_of_net)
      .def(
          "save",
          [](const AnyNet& net, const std::string& path) {
            write_file_atomically(path, net::encode_net(ops_of(net)));
          },
          Unlocked());
  module.def(
      "load_net", [](const std::string& name) { return net_of_ops(net::load_named_net(name)); },
      Unlocked());
  module.def("net_of_tensors", net_of_tensors);
  module.def("net_of_function", net_of_callable);
  module.def("named_codec", describe_named_codec);
  module.def("encode", encode_games);
  module.attr("sai_points_per_unit") = net::sai::kPointsPerUnit;
}

}  // namespace kiai::python
