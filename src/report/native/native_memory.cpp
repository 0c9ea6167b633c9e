#include "vmcore/report/native/native_memory.hpp"

#include "vmcore/analysis/top.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/report/paths.hpp"

namespace vmcore::report {
namespace {

/// Less than this is the VM's own housekeeping, and is listed only if all is asked for.
constexpr std::uint64_t kNoteworthyBytes = 256U << 10;

void write_malloc(TextWriter& text, const MallocUse& use, std::uint64_t top) {
  text.blank();
  text.line("malloc has {} in use in {}, and {} free in {}, of which {} is touched",
            human_bytes(use.used_bytes), counted(use.blocks, "block"), human_bytes(use.free_bytes),
            counted(use.arenas.size(), "arena"), human_bytes(use.held_back_bytes));
  if (!use.advice.empty()) text.paragraph(use.advice, 2);
  Table sizes(">>>");
  sizes.row({"blocks up to", "count", "bytes"});
  for (const BlockSizeClass& each : use.sizes) {
    if (top == kAll || each.bytes >= use.used_bytes / 50)
      sizes.row({human_bytes(each.up_to_bytes), with_commas(each.count), human_bytes(each.bytes)});
  }
  sizes.write(text, 2);
  if (top != kAll && use.advice.empty()) return;
  Table arenas(">>>");
  arenas.row({"arena", "used", "free"});
  for (const ArenaUse& each : first_of(use.arenas, top))
    arenas.row({show(each.address), human_bytes(each.used_bytes), human_bytes(each.free_bytes)});
  arenas.write(text, 2);
  text.omitted(top, use.arenas.size());
}

void write_owners(TextWriter& text, const std::vector<NativeOwner>& owners, std::uint64_t top) {
  for (const NativeOwner& each : first_of(owners, top)) {
    if (top != kAll && each.bytes < kNoteworthyBytes) break;
    text.blank();
    text.line("{} of {} {} {}{}", counted(each.count, "instance"), each.java_class->name,
              each.count == 1 ? "owns" : "own", human_bytes(each.bytes),
              each.garbage_count != 0
                  ? fmt::format("; {} with {} are garbage that awaits a cleaner",
                                with_commas(each.garbage_count), human_bytes(each.garbage_bytes))
                  : "");
    if (!each.path.steps.empty()) write_path(text, each.path, 2);
  }
}

void write_unreferenced(TextWriter& text, const NativeMemory& native, std::uint64_t top) {
  text.blank();
  text.line("Blocks that native code holds, and no Java object owns, take {}",
            human_bytes(native.held_natively_bytes));
  if (native.unreferenced_bytes < kNoteworthyBytes && top != kAll) return;
  text.line("Nothing points to {} of malloc's blocks", human_bytes(native.unreferenced_bytes));
  Table table("><");
  for (const UnreferencedBlocks& each : first_of(native.unreferenced, top)) {
    if (top != kAll && each.bytes() < kNoteworthyBytes) break;
    table.row({human_bytes(each.bytes()),
               fmt::format("{}{}, as at {}", describe(each),
                           each.text.empty() ? "" : ' ' + quote(each.text, kAll), each.example)});
  }
  table.write(text, 2);
}

void write_tracked(TextWriter& text, std::span<const TrackedCategory> categories) {
  text.blank();
  Table table("<>>");
  table.row({"Native Memory Tracking", "reserved", "committed"});
  TrackedCategory total{"Total"};
  const auto add_row = [&](const TrackedCategory& each) {
    table.row({each.name, human_bytes(each.reserved_bytes), human_bytes(each.committed_bytes)});
  };
  for (const TrackedCategory& each : categories) {
    add_row(each);
    total.reserved_bytes += each.reserved_bytes;
    total.committed_bytes += each.committed_bytes;
  }
  add_row(total);
  table.write(text);
}

void write_malloc(JsonWriter& json, const MallocUse& use) {
  json.member("used_bytes", use.used_bytes);
  json.member("free_bytes", use.free_bytes);
  json.member("blocks", use.blocks);
  json.member("cached_bytes", use.cached_bytes);
  json.member("held_back_bytes", use.held_back_bytes);
  json.member("trimmable_bytes", use.trimmable_bytes);
  json.text_or_null("advice", use.advice);
  json.objects("arenas", use.arenas, [&](const ArenaUse& each) {
    json.member("address", each.address);
    json.member("used_bytes", each.used_bytes);
    json.member("free_bytes", each.free_bytes);
  });
  json.objects("sizes", use.sizes, [&](const BlockSizeClass& each) {
    json.member("up_to_bytes", each.up_to_bytes);
    json.member("count", each.count);
    json.member("bytes", each.bytes);
  });
}

}  // namespace

std::string_view title_of(Area area) {
  constexpr std::array kTitles{"Java heap",
                               "GC structures",
                               "metaspace",
                               "code cache",
                               "other mappings of the VM",
                               "thread stacks",
                               "malloc's arenas",
                               "malloc's large blocks",
                               "direct buffers",
                               "mapped files and buffers",
                               "libraries",
                               "unknown"};
  return kTitles.at(static_cast<std::size_t>(area));
}

void write_native_details(TextWriter& text, const NativeMemory& native, std::uint64_t top) {
  write_owners(text, native.owners, top);
  if (native.malloc) {
    write_unreferenced(text, native, top);
    write_malloc(text, *native.malloc, top);
  } else if (native.allocator != "glibc") {
    text.blank();
    text.line("The allocator is {}. Only glibc's blocks are read, so its memory counts as unknown.",
              native.allocator);
  }
  if (native.tracked) write_tracked(text, *native.tracked);
}

void write_text(TextWriter& text, const NativeMemory& native, std::uint64_t top) {
  text.line("The process had touched {}{} of its own memory", native.is_exact ? "" : "at least ",
            human_bytes(native.anonymous_bytes));
  std::uint64_t total = 0;
  for (const AreaUse& each : native.areas) total += each.bytes;
  if (total >= native.anonymous_bytes + 4 * kNoteworthyBytes)
    text.line("It had also touched at least {} of shared memory, as ZGC's heap is",
              human_bytes(total - native.anonymous_bytes));
  text.blank();
  Table table(">><");
  table.row({"touched", "reserved", "area"});
  for (const AreaUse& each : native.areas)
    table.row({human_bytes(each.bytes), human_bytes(each.reserved_bytes),
               std::string(title_of(each.area))});
  table.write(text);
  write_native_details(text, native, top);
}

void write_json(JsonWriter& json, const NativeMemory& native, std::uint64_t top) {
  json.member("anonymous_bytes", native.anonymous_bytes);
  json.member("exact", native.is_exact);
  json.objects("areas", native.areas, [&](const AreaUse& each) {
    json.member("name", name_of(each.area));
    json.member("bytes", each.bytes);
    json.member("reserved_bytes", each.reserved_bytes);
  });
  json.member("allocator", native.allocator);
  json.key("malloc");
  native.malloc ? json.object([&] { write_malloc(json, *native.malloc); }) : json.null();
  json.objects("owners", first_of(native.owners, top), [&](const NativeOwner& each) {
    json.member("class", each.java_class->name);
    json.member("count", each.count);
    json.member("bytes", each.bytes);
    json.member("garbage_count", each.garbage_count);
    json.member("garbage_bytes", each.garbage_bytes);
    write_path(json.key("path"), each.path);
  });
  json.member("held_natively_bytes", native.held_natively_bytes);
  json.member("unreferenced_bytes", native.unreferenced_bytes);
  json.objects("unreferenced", first_of(native.unreferenced, top),
               [&](const UnreferencedBlocks& each) {
                 json.member("count", each.count);
                 json.member("bytes", each.bytes());
                 json.member("block_bytes", each.block_bytes);
                 json.member("look", name_of(each.look));
                 json.text_or_null("name", each.name);
                 json.text_or_null("text", each.text);
                 json.member("address", each.example);
               });
  if (!native.tracked) return json.key("nmt").null();
  json.objects("nmt", *native.tracked, [&](const TrackedCategory& each) {
    json.member("name", each.name);
    json.member("reserved_bytes", each.reserved_bytes);
    json.member("committed_bytes", each.committed_bytes);
  });
}

}  // namespace vmcore::report
