#include "train/team/assistant.h"

#include <gmock/gmock.h>

#include "base/io/scratch_directory.h"
#include "train/team/ticket.h"

namespace kiai::train {
namespace {

struct GpuLearners final : LearnerFactory {
  std::string library() const override { return "a fake"; }
  bool has_gpu() const override { return true; }
  std::unique_ptr<Learner> make(const LearnerConfig& /*config*/,
                                const net::TensorMap& /*state*/) override {
    return nullptr;
  }
  std::optional<int> nccl_card(const LearnerConfig& config) const override {
    return has_nccl && config.on_gpu ? std::optional(config.card) : std::nullopt;
  }

  bool has_nccl = false;
};

TEST(Assistants, AreOneForEachCardOnlyWithNccl) {
  GpuLearners learners;
  const auto cards = [&](const Settings& settings) {
    return assistant_cards(Recipe::from(settings), learners);
  };
  EXPECT_THAT(cards({{"gpus", "3,1"}}), testing::ElementsAre(3));
  EXPECT_THAT(cards({{"gpus", "3,1"}, {"trainers", "2"}}), testing::ElementsAre(3, 1));
  learners.has_nccl = true;
  EXPECT_THAT(cards({{"gpus", "3,1"}}), testing::ElementsAre(3, 1));
  EXPECT_THAT(cards({{"gpus", "3,1"}, {"backend", "cpu"}}), testing::SizeIs(1));
}

TEST(Tickets, ReadAsAnEditorSavesThem) {
  const ScratchDirectory scratch;
  const Path file = scratch.path() / Ticket::kFileName;
  const Ticket ticket = Ticket::draw("10.0.0.1:8363");
  write_file_atomically(file, "\xEF\xBB\xBF" + ticket.text() + "\xC2\xA0\r\n");
  EXPECT_EQ(Ticket::read(file).text(), ticket.text());
}

}  // namespace
}  // namespace kiai::train
