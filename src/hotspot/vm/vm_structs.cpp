#include "hotspot/vm/vm_structs.hpp"

#include <array>
#include <functional>

#include "vmcore/base/core_limits.hpp"
#include "vmcore/elf/core_file.hpp"
#include "vmcore/elf/loaded_image.hpp"
#include "vmcore/layout/struct_ptr.hpp"

namespace vmcore::hotspot {
namespace {

/// The four arrays describe their own layout through further exported variables.
class VmStructsReader {
 public:
  VmStructsReader(const AddressSpace& memory, const elf::LoadedImage& image, Findings& findings)
      : memory_(memory), image_(image), findings_(findings) {}

  FieldTable read() {
    read_types();
    read_fields();
    read_constants("IntConstant", 4);
    read_constants("LongConstant", 8);
    if (table_.find_type("Klass") == nullptr) {
      throw CorruptData(Address(), "its table of types is empty");
    }
    return std::move(table_);
  }

 private:
  std::uint64_t exported(const std::string& suffix) const {
    const std::optional<Address> address = image_.find_export("gHotSpotVM" + suffix);
    if (!address) throw CorruptData(Address(), fmt::format("gHotSpotVM{} is not exported", suffix));
    return memory_.read<std::uint64_t>(*address);
  }

  Member column(std::string_view array, std::string_view name, unsigned width = kWord) const {
    return {exported(fmt::format("{}Entry{}Offset", array, name)), width, true};
  }

  std::string name(const StructPtr& entry, Member member) {
    std::string text = memory_.c_string(entry.pointer(member), Limits::kNameBytes);
    name_bytes_ += text.size();
    return text;
  }

  /// An entry whose first name is null ends an array.
  void for_each_entry(std::string_view array, Member first_name,
                      const std::function<void(const StructPtr&)>& read_entry) {
    constexpr int kMostDamaged = 16;
    const Address start(exported(fmt::format("{}s", array)));
    const std::uint64_t stride = exported(fmt::format("{}EntryArrayStride", array));
    int damaged = 0;
    for (std::uint64_t i = 0;
         i < Limits::kTableEntries && name_bytes_ < CoreLimits::kTableNameBytes; ++i) {
      const StructPtr entry(memory_, start + i * stride);
      if (!entry.pointer(first_name)) return;
      if (damaged == kMostDamaged) {
        read_entry(entry);
      } else if (!findings_.attempt("an entry of the VM's field table",
                                    [&] { read_entry(entry); })) {
        ++damaged;
      }
    }
    throw CorruptData(start, fmt::format("the table at {} has no end", start));
  }

  void read_types() {
    const Member type = column("Type", "TypeName");
    const Member parent = column("Type", "SuperclassName");
    const Member size = column("Type", "Size");
    const Member is_integer = column("Type", "IsIntegerType", 4);
    const Member is_unsigned = column("Type", "IsUnsigned", 4);
    const Member is_oop = column("Type", "IsOopType", 4);
    for_each_entry("Type", type, [&](const StructPtr& entry) {
      table_.add_type({name(entry, type), name(entry, parent),
                       static_cast<std::uint64_t>(entry.integer(size)),
                       entry.integer(is_integer) != 0, entry.integer(is_unsigned) != 0,
                       entry.integer(is_oop) != 0});
    });
  }

  void read_fields() {
    const Member owner = column("Struct", "TypeName");
    const Member field = column("Struct", "FieldName");
    const Member type = column("Struct", "TypeString");
    const Member is_static = column("Struct", "IsStatic", 4);
    const Member offset = column("Struct", "Offset");
    const Member address = column("Struct", "Address");
    for_each_entry("Struct", owner, [&](const StructPtr& entry) {
      const bool has_address = entry.integer(is_static) != 0;
      table_.add_field({name(entry, owner), name(entry, field), name(entry, type), has_address,
                        entry.pointer(has_address ? address : offset).value()});
    });
  }

  void read_constants(std::string_view array, unsigned width) {
    const Member constant = column(array, "Name");
    const Member value = column(array, "Value", width);
    for_each_entry(array, constant, [&](const StructPtr& entry) {
      table_.add_constant(name(entry, constant), {entry.integer(value)});
    });
  }

  const AddressSpace& memory_;
  const elf::LoadedImage& image_;
  Findings& findings_;
  FieldTable table_;
  std::uint64_t name_bytes_ = 0;
};

[[noreturn]] void explain_failure(const Process& process, const Module& libjvm,
                                  const CorruptData& cause) {
  const Presence presence = process.memory.presence(cause.address());
  if (presence == Presence::cut_off) {
    throw InputError(FindingKind::truncated_core,
                     fmt::format("{}, and the VM's tables with it; copy or dump "
                                 "it again",
                                 elf::describe_truncation(process)));
  }
  if (presence == Presence::not_dumped && cause.address() == libjvm.range.begin) {
    throw InputError(
        FindingKind::missing_memory,
        fmt::format("the core leaves out the ELF header of {}, so no file can be proven "
                    "to match it; dump it again with coredump_filter 0x33 or more",
                    libjvm.path));
  }
  if (presence == Presence::not_dumped && !libjvm.file) {
    throw InputError(
        FindingKind::missing_libjvm,
        fmt::format("this core needs the {} that the process ran{}, and {}; give a copy with "
                    "--libjvm FILE or --sysroot DIR",
                    libjvm.path,
                    libjvm.build_id.empty() ? "" : fmt::format(" (build id {})", libjvm.build_id),
                    libjvm.rejected_path.empty()
                        ? "it is not on this machine"
                        : fmt::format("{} is another build", libjvm.rejected_path)));
  }
  throw InputError(cause.kind(), fmt::format("cannot read the VM's tables in {}: {}; copy or dump "
                                             "the core again",
                                             libjvm.path, cause.what()));
}

}  // namespace

const Module* find_libjvm(const Process& process) {
  const Module* by_name = nullptr;
  for (const Module& module : process.modules) {
    const auto image = module.is_elf ? elf::LoadedImage::of(process.memory, module) : std::nullopt;
    bool exports_tables = false;
    Findings unreadable;
    const bool readable = image && unreadable.attempt("exports", [&] {
      exports_tables = image->find_export("gHotSpotVMStructs").has_value();
    });
    if (exports_tables) return &module;
    if (!readable && by_name == nullptr && module.name() == "libjvm.so") by_name = &module;
  }
  return by_name;
}

FieldTable read_vm_structs(const Process& process, const Module& libjvm, Findings& findings) {
  try {
    const auto image = elf::LoadedImage::of(process.memory, libjvm);
    if (!image) {
      // Says so if the header's page is missing, even in part.
      process.memory.read<std::array<std::uint8_t, 4096>>(libjvm.range.begin);
      throw CorruptData(libjvm.range.begin, "its ELF header is damaged");
    }
    return VmStructsReader(process.memory, *image, findings).read();
  } catch (const CorruptData& cause) {
    explain_failure(process, libjvm, cause);
  }
}

}  // namespace vmcore::hotspot
