#include "analysis/verify/evidence.hpp"

namespace vmcore {

std::uint64_t check_threads(Evidence&) {
  return 0;
}

}  // namespace vmcore
