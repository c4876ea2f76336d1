#include <gmock/gmock.h>

#include <fstream>

#include "base/io/scratch_directory.h"
#include "data/compression.h"
#include "hosting/protocol/invite.h"
#include "hosting/worker/upload_spool.h"
#include "support/games.h"
#include "support/hosted_games.h"

namespace kiai::test {
namespace {

using namespace hosting;

Upload sample_upload() {
  Random random(1);
  return {{"ann", "0.1.0+0123456789ab", 7},
          {random_game({3, 3}, 4, random), random_game({3, 3}, 5, random)}};
}

TEST(Uploads, Version1StillOpens) {
  EXPECT_EQ(unpack_upload(read_file(KIAI_SOURCE_DIR "/tests/samples/upload-v1.zst", 1 << 20)),
            sample_upload());
  EXPECT_EQ(unpack_upload(pack_upload(sample_upload())), sample_upload());
}

Upload sample_upload_with_rules() {
  Upload upload = sample_upload();
  upload.games[0].rules = go::named_rules("japanese").value();
  upload.games[1].rules.button = upload.games[1].rules.friendly_pass = true;
  for (data::GameRecord& game : upload.games) game.is_counted_by_rules = true;
  return upload;
}

TEST(Uploads, Version2HoldsTheRulesAndIsWrittenOnlyIfNeeded) {
  const Upload upload = sample_upload_with_rules();
  EXPECT_EQ(unpack_upload(read_file(KIAI_SOURCE_DIR "/tests/samples/upload-v2.zst", 1 << 20)),
            upload);
  EXPECT_EQ(unpack_upload(pack_upload(upload)), upload);
  EXPECT_EQ(data::decompress(pack_upload(sample_upload()), 1 << 20).substr(8, 1), "\1");

  const ScratchDirectory folder;
  UploadSpool spool(folder.path());
  for (const data::GameRecord& game : upload.games) spool.add(upload.label, game);
  const UploadSpool after_a_kill(folder.path());
  EXPECT_EQ(unpack_upload(after_a_kill.read(after_a_kill.entries().at(0).id)), upload);
}

TEST(Uploads, HaveNoRoomForLabels) {
  Upload upload = sample_upload_with_rules();
  upload.games[0].labels.emplace();
  EXPECT_THROW(pack_upload(upload), Error);
  std::string as_in_a_chunk = upload_heading(upload.label, upload.games[0]);
  data::append_record(as_in_a_chunk, upload.games[0], data::GameRecord::kVersion);
  EXPECT_THROW(unpack_upload(data::compress(as_in_a_chunk)), Error);
}

TEST(Uploads, OneThatInflatesTooFarIsRefused) {
  EXPECT_THROW(unpack_upload(data::compress(upload_heading(sample_upload().label, {}) +
                                            std::string(kMaxUnpackedUploadBytes, '\3'))),
               Error);
}

TEST(Invites, ReadAsTheyArePasted) {
  const Invite invite{
      http::ServerAddress::parse("https://go.example:8362/run", std::string(64, 'a')),
      fresh_secret()};
  const Invite read = Invite::parse(" " + invite.text() + "\r\n");
  EXPECT_EQ(read.text(), invite.text());
  EXPECT_EQ(read.server.prefix, "/run/");
  for (const std::string& damaged :
       {invite.text().substr(0, 50), invite.text().substr(0, 80), "ftp" + invite.text().substr(5),
        "https://a b/#" + invite.token, "https://a:99999/#" + invite.token}) {
    EXPECT_THAT([&] { Invite::parse(damaged); },
                testing::ThrowsMessage<UsageError>(
                    testing::Not(testing::HasSubstr(invite.token.substr(0, 8)))));
  }
}

TEST(TermsOfPlay, NameNoFileAndStayInBounds) {
  const auto with = [](const std::string& settings) { return JobSettings{.settings = settings}; };
  EXPECT_EQ(params_of(with("size = \"7x7\"\nbook = \"self\"")).size, (go::BoardSize{7, 7}));
  for (const char* settings :
       {"book = \"/etc\"", "from = \"net\"", "size = 99", "gumbel-candidates = 1000000"}) {
    EXPECT_THROW(params_of(with(settings)), UsageError) << settings;
  }
  EXPECT_THROW(params_of({.most_visits = 1 << 30}), UsageError);
}

TEST(Spools, AJournalOfVersion1StillOpens) {
  const ScratchDirectory folder;
  std::filesystem::copy(KIAI_SOURCE_DIR "/tests/samples/journal-v1", folder.path() / "journal");
  const UploadSpool spool(folder.path());
  ASSERT_EQ(spool.entries().size(), 1);
  EXPECT_EQ(unpack_upload(spool.read(spool.entries()[0].id)), sample_upload());
}

TEST(Spools, KeepEveryWholeGameWhereverTheJournalIsCut) {
  const Upload upload = sample_upload();
  const ScratchDirectory first;
  UploadSpool spool(first.path());
  for (const data::GameRecord& game : upload.games) spool.add(upload.label, game);
  const std::string journal = read_file(first.path() / "journal", 1 << 20);

  std::size_t most = 0;
  for (std::size_t length = journal.size() % 23; length <= journal.size(); length += 23) {
    const ScratchDirectory crashed;
    std::ofstream(crashed.path() / "journal")
        << journal.substr(0, length) << std::string(journal.size() - length, 0);
    const UploadSpool next(crashed.path());
    const std::size_t games =
        next.entries().empty() ? 0 : unpack_upload(next.read(next.entries()[0].id)).games.size();
    EXPECT_GE(games, std::exchange(most, games));
    if (games > 0) {
      EXPECT_EQ(unpack_upload(next.read(next.entries()[0].id)).games.back(),
                upload.games[games - 1]);
    }
  }
  EXPECT_EQ(most, 2);
}

TEST(Spools, KeepAnUploadUntilItIsRemovedAndSetADamagedOneAside) {
  const ScratchDirectory folder;
  const Upload upload = sample_upload();
  UploadSpool spool(folder.path());
  spool.add(upload.label, upload.games[0]);
  spool.add({"ann", "other", 8}, upload.games[1]);
  spool.seal();
  spool.add(upload);
  ASSERT_EQ(UploadSpool(folder.path()).entries().size(), 3);
  EXPECT_TRUE(spool.remove(spool.entries()[0].id));
  std::ofstream(folder.path() / (spool.entries()[0].id + ".upload")) << "rot";
  const UploadSpool next(folder.path());
  ASSERT_EQ(next.entries().size(), 1);
  EXPECT_EQ(unpack_upload(next.read(next.entries()[0].id)), upload);
}

}  // namespace
}  // namespace kiai::test
