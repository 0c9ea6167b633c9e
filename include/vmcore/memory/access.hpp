#pragma once

namespace vmcore {

/// What a faulting instruction tried to do with an address.
enum class MemoryAccess { read, write, execute };

}  // namespace vmcore
