#pragma once

#include <string_view>

namespace vmcore::hotspot {

// The length of each bytecode, 64 to a line; 0 where it varies. From 203 on are the VM's own quick
// forms. Those that stand for several bytecodes leave the others in place, and count as the first.
inline constexpr std::string_view kBytecodeLengths =
    "1111111111111111232332222211111111111111111111111111112222211111"
    "1111111111111111111111111111111111111111111111111111111111111111"
    "1111311111111111111111111333333333333333320011111133333335532311"
    "3311043355133333333333333333111122230023133312";

}  // namespace vmcore::hotspot
