#include "hosting/nats/nats_bus.h"

#include <fmt/format.h>
#include <nats/nats.h>

#include <algorithm>
#include <array>
#include <span>
#include <thread>

#include "base/log.h"
#include "base/os/system.h"
#include "base/stopwatch.h"
#include "hosting/protocol/messages.h"

namespace kiai::hosting {
namespace {

constexpr std::int64_t kWaitMilliseconds = 100;
constexpr std::int64_t kAnswerMilliseconds = 3000;
constexpr std::int64_t kPingMilliseconds = 5000;
// A full queue makes gateways refuse, and workers keep their games.
constexpr std::int64_t kQueueBytes = 512 << 20;
constexpr std::int64_t kMostLeased = 20'000;
// So that a message which crashes its reader does not do so for ever. Its worker sends it anew.
constexpr std::int64_t kMostDeliveries = 5;
constexpr const char* kConsumer = "readers";

// The first byte of an answer.
constexpr char kAnswered = '+';
constexpr char kFailed = '-';

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// Its own text for the last error may quote a URL, and with it a password.
void check(natsStatus status) {
  if (status == NATS_OK) return;
  if (status == NATS_NO_RESPONDERS)
    throw http::Unavailable("a process of the host is not running just now");
  throw http::Unavailable(fmt::format("NATS: {}", natsStatus_GetText(status)));
}

std::string_view body_of(natsMsg* message) {
  return {natsMsg_GetData(message), static_cast<std::size_t>(natsMsg_GetDataLength(message))};
}

class NatsBus final : public Bus {
 public:
  explicit NatsBus(const BusConfig& config) : config_(config) {
    connect();
    for (const Queue queue : {Queue::kUploads, Queue::kChecked}) create(queue);
  }

  void enqueue(Queue queue, const std::string& id, std::string_view body) override {
    jsPubOptions options;
    jsPubOptions_Init(&options);
    options.MsgId = id.c_str();
    options.MaxWait = kAnswerMilliseconds;
    check(js_Publish(nullptr, jet_stream_.get(), stream_of(queue).c_str(), body.data(),
                     static_cast<int>(body.size()), &options, nullptr));
  }

  std::vector<Delivery> lease(Queue queue, int most) override {
    natsMsgList list{};
    const natsStatus status =
        natsSubscription_Fetch(&list, reader_of(queue), most, kWaitMilliseconds, nullptr);
    if (status == NATS_TIMEOUT) return {};
    check(status);
    std::vector<Delivery> deliveries;
    for (natsMsg* message : std::span(list.Msgs, list.Count)) {
      // All that an acknowledgement needs, so that the message itself can go.
      deliveries.push_back(
          {std::string(body_of(message)), [this, reply = std::string(natsMsg_GetReply(message))] {
             natsConnection_PublishString(connection_.get(), reply.c_str(), "+ACK");
           }});
    }
    natsMsgList_Destroy(&list);
    return deliveries;
  }

  std::string ask(Topic topic, std::string_view question) override {
    natsMsg* reply = nullptr;
    check(natsConnection_Request(&reply, connection_.get(), subject_of(topic).c_str(),
                                 question.data(), static_cast<int>(question.size()),
                                 kAnswerMilliseconds));
    const Owned<natsMsg> owner(reply, natsMsg_Destroy);
    if (!body_of(reply).starts_with(kAnswered))
      throw http::Unavailable("the coordinator failed; its log says why");
    return std::string(body_of(reply).substr(1));
  }

  void answer(Topic topic, const Answerer& answerer, const std::stop_token& stop) override {
    natsSubscription* opened = nullptr;
    check(natsConnection_SubscribeSync(&opened, connection_.get(), subject_of(topic).c_str()));
    const Owned<natsSubscription> questions(opened, natsSubscription_Destroy);
    while (!stop.stop_requested()) {
      natsMsg* question = nullptr;
      if (natsSubscription_NextMsg(&question, opened, kWaitMilliseconds) != NATS_OK) continue;
      const Owned<natsMsg> owner(question, natsMsg_Destroy);
      std::string reply(1, kAnswered);
      try {
        reply += answerer(body_of(question));
      } catch (const Error& error) {
        log_line(fmt::format("Cannot answer on {}: {}.", subject_of(topic), error.what()));
        reply = kFailed;
      }
      natsConnection_Publish(connection_.get(), natsMsg_GetReply(question), reply.data(),
                             static_cast<int>(reply.size()));
    }
  }

 private:
  // Processes of different protocols never hear each other.
  std::string prefix() const { return fmt::format("{}-v{}", config_.name, kProtocolVersion); }

  // A queue's name is also its NATS subject.
  std::string stream_of(Queue queue) const {
    return fmt::format("{}-{}", prefix(), queue == Queue::kUploads ? "uploads" : "checked");
  }

  std::string subject_of(Topic topic) const {
    constexpr std::array kNames{"identity", "call", "job", "status", "net", "join"};
    return fmt::format("{}.{}", prefix(), kNames[static_cast<std::size_t>(topic)]);
  }

  void connect() {
    natsOptions* options = nullptr;
    check(natsOptions_Create(&options));
    const Owned<natsOptions> owner(options, natsOptions_Destroy);
    std::vector<std::string> urls(1);
    for (const char c : config_.urls)
      c == ',' ? (void)urls.emplace_back() : urls.back().push_back(c);
    std::vector<const char*> servers(urls.size());
    std::ranges::transform(urls, servers.begin(),
                           [](const std::string& url) { return url.c_str(); });
    if (natsOptions_SetServers(options, servers.data(), static_cast<int>(servers.size())) !=
        NATS_OK) {
      throw UsageError("--nats takes addresses such as nats://HOST:4222, with commas between them");
    }
    replicas_ = std::min<std::int64_t>(std::ssize(urls), 3);
    natsOptions_SetMaxReconnect(options, -1);
    natsOptions_SetReconnectWait(options, kWaitMilliseconds);
    natsOptions_SetPingInterval(options, kPingMilliseconds);
    natsOptions_SetSendAsap(options, true);

    natsConnection* connection = nullptr;
    check(natsConnection_Connect(&connection, options));
    connection_.reset(connection);
    jsCtx* context = nullptr;
    check(natsConnection_JetStream(&context, connection, nullptr));
    jet_stream_.reset(context);
  }

  void create(Queue queue) {
    const auto lease = static_cast<std::int64_t>(config_.lease.seconds * 1e9);
    const std::string name = stream_of(queue);
    const char* subject = name.c_str();
    jsStreamConfig stream;
    jsStreamConfig_Init(&stream);
    stream.Name = subject;
    stream.Subjects = &subject;
    stream.SubjectsLen = 1;
    stream.Retention = js_WorkQueuePolicy;
    stream.Discard = js_DiscardNew;
    stream.MaxBytes = kQueueBytes;
    stream.MaxAge = 100 * lease;  // By then its worker has long since sent it again.
    stream.Duplicates = lease;
    stream.Replicas = replicas_;
    jsErrCode code{};
    natsStatus status = js_AddStream(nullptr, jet_stream_.get(), &stream, nullptr, &code);
    if (code == JSStreamNameExistErr) {
      // Another process may have named more servers.
      stream.Replicas = std::max(replicas_, replicas_of(name));
      status = js_UpdateStream(nullptr, jet_stream_.get(), &stream, nullptr, nullptr);
    }
    check(status);

    jsConsumerConfig consumer;
    jsConsumerConfig_Init(&consumer);
    consumer.Durable = kConsumer;
    consumer.AckPolicy = js_AckExplicit;
    consumer.AckWait = lease;
    consumer.MaxAckPending = kMostLeased;
    consumer.MaxDeliver = kMostDeliveries;
    check(js_AddConsumer(nullptr, jet_stream_.get(), subject, &consumer, nullptr, nullptr));
  }

  std::int64_t replicas_of(const std::string& stream) const {
    jsStreamInfo* info = nullptr;
    check(js_GetStreamInfo(&info, jet_stream_.get(), stream.c_str(), nullptr, nullptr));
    return Owned<jsStreamInfo>(info, jsStreamInfo_Destroy)->Config->Replicas;
  }

  natsSubscription* reader_of(Queue queue) {
    Owned<natsSubscription>& reader = queue == Queue::kUploads ? upload_reader_ : checked_reader_;
    if (reader) return reader.get();
    const std::string stream = stream_of(queue);
    jsSubOptions options;
    jsSubOptions_Init(&options);
    options.Stream = stream.c_str();
    options.Consumer = kConsumer;
    natsSubscription* opened = nullptr;
    check(js_PullSubscribe(&opened, jet_stream_.get(), stream.c_str(), kConsumer, nullptr, &options,
                           nullptr));
    reader.reset(opened);
    return opened;
  }

  const BusConfig config_;
  std::int64_t replicas_ = 1;
  Owned<natsConnection> connection_{nullptr, natsConnection_Destroy};
  Owned<jsCtx> jet_stream_{nullptr, jsCtx_Destroy};
  Owned<natsSubscription> upload_reader_{nullptr, natsSubscription_Destroy};
  Owned<natsSubscription> checked_reader_{nullptr, natsSubscription_Destroy};
};

}  // namespace

std::unique_ptr<Bus> connect_to_nats(const BusConfig& config,
                                     const std::function<void()>& between_tries) {
  double complain_at = 5;
  for (const Stopwatch clock; !interrupted(); std::this_thread::sleep_for(Seconds(0.1))) {
    try {
      return std::make_unique<NatsBus>(config);
    } catch (const http::Unavailable& error) {
      between_tries();
      if (clock.seconds() < complain_at) continue;
      complain_at = 4 * clock.seconds();
      log_line(fmt::format("Still waiting for a server with JetStream, and 1 GiB free for it. {}.",
                           error.what()));
    }
  }
  return nullptr;
}

}  // namespace kiai::hosting
