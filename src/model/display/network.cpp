#include "model/display/shown.hpp"

namespace vmcore::display {
namespace {

std::string show_url(const Shown& url) {
  const std::string authority = url.optional_text("//", "authority");
  return url.text("protocol") + ':' + (authority != "//" ? authority : "") +
         url.optional_text("", "path") + url.optional_text("?", "query") +
         url.optional_text("#", "ref");
}

/// One that was derived from another has no text until it is asked for it.
std::string show_uri(const Shown& uri) {
  if (!uri.is_null("string")) return uri.text("string");
  const std::string rest = uri.is_null("path")
                               ? uri.text("schemeSpecificPart")
                               : uri.optional_text("//", "authority") + uri.text("path") +
                                     uri.optional_text("?", "query");
  return (uri.is_null("scheme") ? "" : uri.text("scheme") + ':') + rest +
         uri.optional_text("#", "fragment");
}

std::string ipv6_text(const Shown& holder) {
  constexpr std::uint32_t kBytes = 16;
  const Object bytes = holder.array("ipaddress", JavaKind::int8);
  std::vector<std::uint64_t> groups;
  for (std::uint32_t i = 0; i < kBytes; i += 2)
    groups.push_back((bytes.element(i).bits & 0xff) << 8 | (bytes.element(i + 1).bits & 0xff));
  return fmt::format(
      "{:x}{}", fmt::join(groups, ":"),
      holder.number("scope_id_set") != 0 ? fmt::format("%{}", holder.number("scope_id")) : "");
}

std::string host_text(const Shown& address, bool has_port) {
  const Shown holder = address.part("holder");
  const std::string name = holder.optional_text("", "hostName");
  if (address.object().has_field("holder6")) {
    const std::string digits = ipv6_text(address.part("holder6"));
    return name + '/' + (has_port ? '[' + digits + ']' : digits);
  }
  const std::uint64_t bits = holder.value("address").bits;
  return fmt::format("{}/{}.{}.{}.{}", name, bits >> 24 & 0xff, bits >> 16 & 0xff, bits >> 8 & 0xff,
                     bits & 0xff);
}

std::string show_socket_address(const Shown& address) {
  const Shown holder = address.part("holder");
  return fmt::format("{}:{}",
                     holder.is_null("addr") ? holder.text("hostname") + "/<unresolved>"
                                            : host_text(holder.part("addr"), true),
                     holder.number("port"));
}

constexpr auto kNetworkFormats = std::to_array<Format>({
    {"java.net.URL", show_url},
    {"java.net.URI", show_uri},
    {"java.net.Inet4Address", [](const Shown& it) { return host_text(it, false); }},
    {"java.net.Inet6Address", [](const Shown& it) { return host_text(it, false); }},
    {"java.net.InetSocketAddress", show_socket_address},
});

}  // namespace

std::span<const Format> network_formats() {
  return kNetworkFormats;
}

}  // namespace vmcore::display
