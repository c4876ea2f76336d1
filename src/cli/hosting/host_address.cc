#include "cli/hosting/host_address.h"

#include "base/log.h"
#include "base/os/system.h"
#include "base/text/utf8.h"
#include "hosting/protocol/invite.h"
#include "http/certificate.h"

namespace kiai::cli {

void HostAddress::declare(Options& options) {
  options.begin_group("Where workers connect");
  options.add_text("listen", host_, "ADDRESS",
                   "The address to listen on. One that other machines can reach needs TLS");
  options.add_or_auto("port", port_, 65'535, "The port to listen on; auto is any that is free");
  options.add_text("url", url_, "URL",
                   "The address that invites name, if workers know this machine by another");
  options.add_text("contact", contact_, "TEXT",
                   "How volunteers can reach you; the run's page shows it");
  options.add_flag("self-signed", is_self_signed_,
                   "Make a TLS certificate, and put its hash into invites");
  options.add_text("tls-cert", certificate_, "FILE",
                   "A certificate chain that workers' systems trust, as PEM");
  options.add_text("tls-key", key_, "FILE", "The key of that certificate");
  options.add_flag(
      "tls", requires_tls_,
      "Insist on TLS beyond this machine; --no-tls is for use behind a proxy that has it");
}

void HostAddress::check(const Path& run) const {
  if (certificate_.empty() != key_.empty())
    throw UsageError("--tls-cert and --tls-key go together");
  const int choices = int{!certificate_.empty()} + int{is_self_signed_} + int{!requires_tls_};
  if (choices > 1) throw UsageError("give only one of --tls-cert, --self-signed and --no-tls");
  if (choices == 0 && !http::is_loopback_name(host_)) {
    throw UsageError(
        "beyond loopback, invites would travel in the clear; add --self-signed, or --tls-cert and "
        "--tls-key, or --no-tls");
  }
  if (is_self_signed_ && run.empty())
    throw UsageError("--self-signed keeps its key in the run's directory; name that");
  if (!url_.empty() && !http::ServerAddress::parse(url_).has_tls &&
      (is_self_signed_ || !certificate_.empty())) {
    throw UsageError("this gateway speaks TLS, so --url must start with https");
  }
  if (url_.empty() && !run.empty() && (host_ == "0.0.0.0" || host_ == "::")) {
    throw UsageError(
        "invites must name this machine; add --url, as in --url https://go.example.org:8362");
  }
}

http::Endpoint HostAddress::endpoint(const Path& run) const {
  http::Endpoint endpoint{host_, port_ == 0 ? free_port() : port_, certificate_, key_,
                          /*is_behind_proxy=*/!requires_tls_};
  if (!is_self_signed_) return endpoint;
  hosting::make_host_folder(run);
  endpoint.certificate = hosting::certificate_file_in(run);
  endpoint.key = hosting::key_file_in(run);
  http::ensure_self_signed(endpoint.certificate, endpoint.key);
  return endpoint;
}

std::string HostAddress::public_url(const http::Endpoint& endpoint) const {
  return url_.empty() ? endpoint.url() : http::ServerAddress::parse(url_).url();
}

std::string HostAddress::record(const Path& run, const http::Endpoint& endpoint,
                                bool is_open) const {
  const std::string url = public_url(endpoint);
  const std::string pin =
      is_self_signed_ ? http::ensure_self_signed(endpoint.certificate, endpoint.key) : "";
  const std::string join =
      is_open ? hosting::Invite{http::ServerAddress::parse(url, pin)}.text() : "";
  const hosting::Ledger ledger(run, /*create=*/true);
  ledger.transaction([&] {
    ledger.set_note("url", url);
    ledger.set_note("pin", pin);
    ledger.set_note("join", join);
    ledger.set_note("contact", one_line(contact_));
  });
  return is_open ? join : url;
}

http::ServerAddress recorded_address(const hosting::Ledger& ledger) {
  const std::string url = ledger.note("url");
  if (url.empty()) {
    log_line(
        "Warning: this run has not been served yet, so the invite names the default address. If "
        "you serve it at another or with TLS, invite again.");
  }
  const HostAddress usual;
  return http::ServerAddress::parse(url.empty() ? usual.public_url(usual.endpoint({})) : url,
                                    ledger.note("pin"));
}

}  // namespace kiai::cli
