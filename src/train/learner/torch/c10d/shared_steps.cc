#include "train/learner/torch/c10d/shared_steps.h"

#include "base/text/text.h"
#include "train/team/team.h"

namespace kiai::train {
namespace {

Message order_of(const char* verb, std::initializer_list<std::int64_t> numbers) {
  Message message{verb};
  for (const std::int64_t number : numbers) message.push_back(std::to_string(number));
  return message;
}

template <std::size_t Count>
std::array<int, Count> numbers_in(const Message& order) {
  if (order.size() != Count + 1) throw TeamError("a message is malformed");
  std::array<int, Count> numbers{};
  for (std::size_t i = 0; i < Count; ++i) {
    const std::optional<int> number = parse_number<int>(order[i + 1]);
    if (!number) throw TeamError("a message is malformed");
    numbers[i] = *number;
  }
  return numbers;
}

}  // namespace

std::pair<StepSums, BatchParts> Leader::sum(const TrainingBatch& batch) {
  try {
    if (team_ != nullptr && team_->admit()) regroup(batch.scalars.device());
    if (group_) {
      const BatchParts parts = BatchParts::of(batch.rows(), accumulation_, team_->size());
      return {share(batch, parts), parts};
    }
  } catch (const TeamError& error) {
    team_->disband(error.what());
    group_.reset();
  }
  const BatchParts parts = BatchParts::of(batch.rows(), accumulation_, 1);
  return {backprop_.sum(parts, 0, batch), parts};
}

void Leader::regroup(at::Device device) {
  group_.reset();
  const Membership member{0, team_->size(), team_->uses_nccl()};
  const std::int64_t weights = backprop_.joined_weights().numel();
  int rank = 0;
  for (Link& link : team_->links()) {
    link.send(order_of("group", {++rank, member.size, member.uses_nccl ? 1 : 0, weights}));
  }
  group_ = form_group(member, team_->links(), device);
}

StepSums Leader::share(const TrainingBatch& batch, const BatchParts& parts) {
  const Message order = order_of("step", {parts.rows, parts.count, batch.planes.size(2),
                                          batch.planes.size(1), batch.boards.are_mixed() ? 1 : 0});
  for (Link& link : team_->links()) {
    link.check();
    link.send(order);
  }
  const at::Tensor packed = DeviceWindow::pack(batch);
  std::vector<at::Tensor> blocks(parts.trainers);
  for (int rank = 0; rank < parts.trainers; ++rank) {
    blocks[rank] = packed.narrow(0, parts.block_start(rank), parts.block_rows());
  }
  group_->broadcast(backprop_.joined_weights());
  group_->scatter(blocks, blocks.front());
  const at::Tensor total = group_->reduce(backprop_.join(backprop_.sum(parts, 0, batch)));
  team_->note_step();
  return backprop_.split(total);
}

void follow_leader(Link& link, const LearnerConfig& config, const at::TensorOptions& compute) {
  Backprop backprop(config, initial_state(config.shape, 0, config.size), compute);
  const DeviceWindow window(config.layout, config.size, 0, compute);
  const at::Tensor weights = backprop.joined_weights();
  Membership member{};
  std::unique_ptr<ProcessGroup> group;
  for (;;) {
    const std::optional<Message> order = link.receive(kTeamTimeout);
    if (order && order->front() == "group") {
      const auto [rank, size, uses_nccl, weight_count] = numbers_in<4>(*order);
      if (weight_count != weights.numel()) throw Error("the run has another build of kiai");
      member = {rank, size, uses_nccl != 0};
      group.reset();
      group = form_group(member, {&link, 1}, compute.device());
    } else if (order && order->front() == "step" && group) {
      const auto [rows, count, width, height, is_mixed] = numbers_in<5>(*order);
      const BatchParts parts{rows, count, member.size};
      const go::BoardSize canvas{width, height};
      backprop.set_weights(group->broadcast(weights));
      const at::Tensor packed =
          group->scatter({}, window.room_for(parts.block_rows(), canvas, is_mixed != 0));
      const TrainingBatch block = window.unpack(packed, canvas, is_mixed != 0);
      group->reduce(
          backprop.join(backprop.sum(parts, member.rank, block, parts.block_start(member.rank))));
    }
  }
}

}  // namespace kiai::train
