#include "backend/wrappers/multi_device.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/numeric.h"

namespace kiai::backend {
namespace {

struct TeamNet final : LoadedNet {
  using LoadedNet::LoadedNet;

  std::string_view kernels(go::BoardSize size, int boards) const override {
    return by_member[0]->kernels(size, boards);
  }
  bool is_int8() const override { return by_member[0]->is_int8(); }

  std::vector<NetHandle> by_member;
};

struct TeamMember {
  std::unique_ptr<Backend> backend;
  // Each of its batches holds a copy.
  std::shared_ptr<const std::size_t> index;
};

class TeamBatch final : public Batch {
 public:
  TeamBatch(std::shared_ptr<const std::size_t> member, std::unique_ptr<Batch> inner)
      : Batch(inner->shape()), member_(std::move(member)), inner_(std::move(inner)) {
    share_buffers(*inner_);
  }

 private:
  void start(const NetHandle& net) override {
    inner_->clear();
    while (inner_->size() < size()) inner_->add();
    inner_->submit(dynamic_cast<const TeamNet&>(*net).by_member[*member_]);
  }

  void finish() override { inner_->wait(); }
  void start_again(const NetHandle& /*net*/) override { inner_->repeat(); }

  std::shared_ptr<const std::size_t> member_;
  std::unique_ptr<Batch> inner_;
};

class Team final : public Backend {
 public:
  explicit Team(std::vector<std::unique_ptr<Backend>> backends) {
    for (auto& backend : backends) {
      members_.push_back({std::move(backend), std::make_shared<std::size_t>(members_.size())});
    }
  }

  BackendInfo info() const override {
    BackendInfo info = members_.front().backend->info();
    for (const TeamMember& member : std::span(members_).subspan(1)) {
      info.device += ", " + member.backend->info().device;
    }
    info.devices = static_cast<int>(members_.size());
    return info;
  }

  NetHandle load(const net::Graph& graph) override { return load_int8(graph, {}); }

  NetHandle load_int8(const net::Graph& graph, const Int8Ranges& ranges) override {
    auto net = std::make_shared<TeamNet>(graph);
    for (const TeamMember& member : members_)
      net->by_member.push_back(member.backend->load_int8(graph, ranges));
    return net;
  }

  std::unique_ptr<Batch> make_batch(const BatchShape& shape) override {
    BatchShape on_one = shape;
    on_one.concurrency = ceil_div(shape.concurrency, static_cast<int>(members_.size()));
    const std::scoped_lock lock(mutex_);
    const TeamMember& idlest = *std::ranges::min_element(
        members_, {}, [](const TeamMember& member) { return member.index.use_count(); });
    return std::make_unique<TeamBatch>(idlest.index, idlest.backend->make_batch(on_one));
  }

 private:
  std::mutex mutex_;
  std::vector<TeamMember> members_;
};

}  // namespace

std::unique_ptr<Backend> make_team(std::vector<std::unique_ptr<Backend>> members) {
  if (members.size() == 1) return std::move(members.front());
  return std::make_unique<Team>(std::move(members));
}

}  // namespace kiai::backend
