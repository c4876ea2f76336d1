// A real gateway, NATS server, validator and coordinator, and workers that speak to them by hand.
#pragma once

#include <gtest/gtest.h>

#include "hosting/host_status.h"
#include "hosting/in_process_host.h"
#include "hosting/nats/nats_bus.h"
#include "hosting/worker/host_client.h"
#include "support/hosted_games.h"
#include "support/hosted_run.h"

namespace kiai::test {

class Guards : public testing::Test {
 protected:
  // Speaks the protocol by hand.
  struct Member {
    hosting::Invite invite;
    hosting::HostClient client;
    hosting::Job job;
    hosting::UploadLabel label;
    int seeds_used = 0;
  };

  void SetUp() override {
    if (!has_nats_server()) GTEST_SKIP() << "nats-server is missing";
  }

  hosting::InProcessHost& host() {
    if (!host_) host_.emplace(hosting::connect_to_nats, rules, plan, net.file, /*has_tls=*/true);
    return *host_;
  }

  Member join(const std::string& name, bool is_trusted = true) {
    return member_with(host().invite(name, is_trusted), name);
  }

  // The status of the answer. The test plays a proxy, to come from that address.
  int apply(const hosting::Invite& invite, const std::string& name, const std::string& address) {
    return http::call_server(host().address(),
                             {.path = "api/work/join?protocol=1",
                              .headers = {{"Authorization", "Bearer " + invite.token},
                                          {"X-Forwarded-For", address}},
                              .body = hosting::to_message(hosting::Application{name})})
        .status;
  }

  static Member member_with(const hosting::Invite& invite, const std::string& name) {
    const hosting::HostClient client(invite);
    const hosting::Job job = client.call({.build = "test"}).job;
    return {invite, client, job, {name, "test", job.id}};
  }

  hosting::Upload played(Member& member, int count, const HostedNet* true_net = nullptr) const {
    member.seeds_used += count;
    return {member.label, play_job(member.job, true_net != nullptr ? *true_net : net, count,
                                   member.seeds_used - count, &net)};
  }

  // The receipt's outcome and cause, or why the worker was turned away.
  static std::string deliver(const Member& member, const std::string& packed) {
    try {
      member.client.upload(packed);
      std::vector<hosting::Receipt> receipts;
      wait_until([&] {
        receipts = member.client
                       .call({.build = "test", .job = -1, .pending = {hosting::upload_id(packed)}})
                       .receipts;
        return !receipts.empty();
      });
      return receipts[0].outcome + ": " + receipts[0].cause;
    } catch (const Error& error) {
      return error.what();
    }
  }
  static std::string deliver(const Member& member, const hosting::Upload& upload) {
    return deliver(member, hosting::pack_upload(upload));
  }

  hosting::HostStatus status() {
    return hosting::host_status(host().ledger(), data::RunIndex(host().run(), /*create=*/false));
  }

  void expect_honest_work_to_go_on() {
    Member honest = join("honest");
    const std::int64_t before = status().games;
    EXPECT_EQ(deliver(honest, played(honest, 2)), "accepted: ");
    EXPECT_EQ(status().games, before + 2);
  }

  HostedNet net = HostedNet::random(1);
  HostedNet other = HostedNet::random(2);
  hosting::HostSettings rules{.lease = {1}, .spare_audit_share = 0, .worker_rate = 1000};
  hosting::Plan plan = hosted_plan();

 private:
  std::optional<hosting::InProcessHost> host_;
};

}  // namespace kiai::test
