#include "train/learner/torch/c10d/process_group.h"

#include <cstdlib>
#include <future>
#include <mutex>
#include <thread>
#include <torch/csrc/distributed/c10d/HashStore.hpp>
#include <torch/csrc/distributed/c10d/ProcessGroupGloo.hpp>
#ifdef USE_C10D_NCCL
#include <torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>
#endif

#include "base/active_stopwatch.h"
#include "base/os/system.h"
#include "train/team/team.h"

namespace kiai::train {
namespace {

#if TORCH_VERSION_MAJOR >= 2
using Collectives = c10d::Backend;
#else
using Collectives = c10d::ProcessGroup;
#endif

// Where members find each other's addresses. c10d's TCPStore would listen on every interface and
// let anyone in, so each member has a store of its own, and new entries travel over the links.
class MirroredStore final : public c10d::HashStore {
 public:
  void set(const std::string& key, const std::vector<std::uint8_t>& value) override {
    HashStore::set(key, value);
    const std::scoped_lock lock(news_mutex_);
    news_.push_back({"entry", key, std::string(value.begin(), value.end())});
  }

  void copy(const Message& entry) { HashStore::set(entry[1], {entry[2].begin(), entry[2].end()}); }

  std::vector<Message> take_news() {
    const std::scoped_lock lock(news_mutex_);
    return std::exchange(news_, {});
  }

 private:
  std::mutex news_mutex_;
  std::vector<Message> news_;
};

c10::intrusive_ptr<Collectives> start_gloo(const c10::intrusive_ptr<c10d::Store>& store,
                                           Membership member, const std::string& host) {
  const auto options = c10d::ProcessGroupGloo::Options::create(kTeamTimeout);
  options->devices.push_back(c10d::ProcessGroupGloo::createDeviceForHostname(host));
  options->threads = 1;
  return c10::make_intrusive<c10d::ProcessGroupGloo>(store, member.rank, member.size, options);
}

#ifdef USE_C10D_NCCL
c10::intrusive_ptr<Collectives> start_nccl(const c10::intrusive_ptr<c10d::Store>& store,
                                           Membership member) {
  const auto options = c10d::ProcessGroupNCCL::Options::create(/*is_high_priority_stream=*/true);
  options->timeout = 2 * kTeamTimeout;
  return c10::make_intrusive<c10d::ProcessGroupNCCL>(store, member.rank, member.size, options);
}

void abort_nccl(Collectives& collectives) { collectives.abort(); }
#else
c10::intrusive_ptr<Collectives> start_nccl(const c10::intrusive_ptr<c10d::Store>& /*store*/,
                                           Membership /*member*/) {
  throw TeamError("this build has no NCCL");
}

void abort_nccl(Collectives& /*collectives*/) {}
#endif

void configure_nccl(bool is_on_loopback) {
  const auto assume = [](const char* name, const char* value) {
    if (std::getenv(name) == nullptr) set_environment(name, value);
  };
  // By default, c10d ends the whole process when another member fails.
  assume("TORCH_NCCL_ASYNC_ERROR_HANDLING", "2");
  assume("TORCH_NCCL_ENABLE_MONITORING", "0");
  assume("TORCH_NCCL_DUMP_ON_TIMEOUT", "0");
  // By default, NCCL listens on an interface that other machines can reach.
  if (!is_on_loopback) return;
  assume("NCCL_SOCKET_IFNAME", "=lo");
  assume("NCCL_IB_DISABLE", "1");
}

template <class Work>
auto as_team(Work work) {
  try {
    return work();
  } catch (const c10::Error& error) {
    throw TeamError(error.what_without_backtrace());
  } catch (const std::exception& error) {
    throw TeamError(error.what());
  }
}

class C10dGroup final : public ProcessGroup {
 public:
  // Waits for the other members.
  C10dGroup(const c10::intrusive_ptr<c10d::Store>& store, Membership member,
            const std::string& host, at::Device device)
      : uses_nccl_(member.uses_nccl),
        device_(device),
        wire_(uses_nccl_ ? device : at::Device(at::kCPU)),
        collectives_(uses_nccl_ ? start_nccl(store, member) : start_gloo(store, member, host)) {
    // NCCL connects at the first use of each operation, which needs the store.
    const c10::DeviceGuard current(wire_);
    const at::Tensor probe = at::zeros({1}, at::TensorOptions(wire_));
    broadcast(probe);
    scatter(std::vector(member.rank == 0 ? member.size : 0, probe), probe);
    reduce(probe);
  }

  // An orderly end would wait for members that may have died.
  ~C10dGroup() override {
    if (uses_nccl_) abort_nccl(*collectives_);
  }

  void watch(std::span<Link> links) { links_ = links; }

  at::Tensor broadcast(const at::Tensor& values) override {
    std::vector<at::Tensor> tensors{values.to(wire_)};
    complete([&] { return collectives_->broadcast(tensors); });
    return tensors.front().to(device_);
  }

  at::Tensor scatter(const std::vector<at::Tensor>& blocks, const at::Tensor& like) override {
    std::vector<at::Tensor> outputs{at::empty(like.sizes(), like.options().device(wire_))};
    std::vector<std::vector<at::Tensor>> inputs(blocks.empty() ? 0 : 1);
    for (const at::Tensor& block : blocks) inputs.front().push_back(block.to(wire_));
    complete([&] { return collectives_->scatter(outputs, inputs); });
    return outputs.front().to(device_);
  }

  at::Tensor reduce(const at::Tensor& values) override {
    std::vector<at::Tensor> tensors{values.to(wire_)};
    complete([&] { return collectives_->reduce(tensors); });
    return tensors.front().to(device_);
  }

 private:
  // Gloo's wait blocks, and fails if a member goes. NCCL's only orders the streams.
  template <class Start>
  void complete(Start start) {
    as_team([&] {
      const c10::intrusive_ptr<c10d::Work> work = start();
      for (const ActiveStopwatch clock; uses_nccl_ && !work->isCompleted();) {
        for (Link& link : links_) link.check();
        if (Seconds(clock.seconds()) > kTeamTimeout) throw TeamError("a trainer does not answer");
        std::this_thread::yield();
      }
      work->wait();
      if (const std::exception_ptr failure = work->exception()) std::rethrow_exception(failure);
    });
  }

  bool uses_nccl_;
  at::Device device_;
  at::Device wire_;  // Where tensors must be to travel.
  c10::intrusive_ptr<Collectives> collectives_;
  std::span<Link> links_;
};

// Passes entries on. Returns how many members have said that they are ready.
std::size_t mirror_entries(MirroredStore& store, std::span<Link> links, bool leads) {
  for (const Message& entry : store.take_news()) {
    for (Link& link : links) link.send(entry);
  }
  std::size_t ready = 0;
  for (Link& link : links) {
    while (const std::optional<Message> message = link.receive()) {
      if (leads && message->front() == "ready") {
        ++ready;
        continue;
      }
      if (message->size() != 3) throw TeamError("a message is malformed");
      store.copy(*message);
      for (Link& other : links) {
        if (&other != &link) other.send(*message);
      }
    }
  }
  return ready;
}

}  // namespace

bool has_c10d() { return true; }

bool has_nccl() {
#ifdef USE_C10D_NCCL
  return true;
#else
  return false;
#endif
}

std::unique_ptr<ProcessGroup> form_group(Membership member, std::span<Link> links,
                                         at::Device device) {
  if (member.uses_nccl) configure_nccl(links.front().is_on_loopback());
  const auto store = c10::make_intrusive<MirroredStore>();
  store->setTimeout(kTeamTimeout);
  std::packaged_task<std::unique_ptr<C10dGroup>()> start([=, host = links.front().own_host()] {
    return std::make_unique<C10dGroup>(store, member, host, device);
  });
  std::future<std::unique_ptr<C10dGroup>> started = start.get_future();
  // Nothing can interrupt c10d while it connects. If a member goes, the thread is left to time out.
  std::thread(std::move(start)).detach();

  const bool leads = member.rank == 0;
  std::unique_ptr<C10dGroup> group;
  std::size_t awaited = leads ? links.size() : 0;
  for (const ActiveStopwatch clock; !group || awaited > 0;) {
    if (Seconds(clock.seconds()) > 2 * kTeamTimeout) throw TeamError("a trainer does not answer");
    std::this_thread::sleep_for(Seconds(0.001));
    if (!group && started.wait_for(Seconds(0)) == std::future_status::ready) {
      group = as_team([&] { return started.get(); });
    }
    awaited -= mirror_entries(*store, links, leads);
  }
  if (!leads) links.front().send({"ready"});
  group->watch(links);
  return group;
}

}  // namespace kiai::train
