#include "runtime/host/cgroups.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace margay::runtime {
namespace {

namespace fs = std::filesystem;

class CgroupFiles : public testing::Test {
 protected:
  ~CgroupFiles() override { fs::remove_all(root_); }

  void write(const fs::path& file, const std::string& text) const {
    fs::create_directories((root_ / file).parent_path());
    std::ofstream(root_ / file) << text << '\n';
  }

  const fs::path root_ = fs::path(testing::TempDir()) / ("cgroups" + std::to_string(getpid()));
};

TEST_F(CgroupFiles, NoneMeansNoLimit) {
  EXPECT_EQ(Cgroups(root_).memoryLimit(), std::nullopt);
  EXPECT_EQ(Cgroups(root_).cpus(), std::nullopt);
}

TEST_F(CgroupFiles, Version2TakesTheTightestAncestor) {
  write("proc/self/cgroup", "0::/user/params/step");
  write("proc/self/mountinfo", "30 20 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw");
  write("sys/fs/cgroup/user/memory.max", "5000");
  write("sys/fs/cgroup/user/memory.current", "4900");
  write("sys/fs/cgroup/user/memory.stat", "anon 4000\ninactive_file 300\nactive_file 200");
  write("sys/fs/cgroup/user/params/memory.max", "2000");
  write("sys/fs/cgroup/user/params/memory.current", "100");
  write("sys/fs/cgroup/user/params/cpu.max", "250000 100000");
  write("sys/fs/cgroup/user/params/step/memory.max", "max");
  write("sys/fs/cgroup/user/params/step/cpu.max", "max 100000");
  const Cgroups groups(root_);
  EXPECT_EQ(groups.memoryLimit(), 2000U);
  EXPECT_EQ(groups.availableMemory(), 600U);
  EXPECT_EQ(groups.cpus(), 3U);
}

TEST_F(CgroupFiles, Version1FindsAGroupNestedInAContainers) {
  write("proc/self/cgroup", "5:cpuset:/\n4:memory:/box/params\n3:cpu,cpuacct:/box\n0::/");
  write("proc/self/mountinfo",
        "40 36 0:36 /box /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n"
        "41 36 0:37 /box /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
  write("sys/fs/cgroup/memory/params/memory.limit_in_bytes", "1000");
  write("sys/fs/cgroup/memory/params/memory.usage_in_bytes", "700");
  write("sys/fs/cgroup/memory/params/memory.stat", "inactive_file 1\ntotal_inactive_file 100");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000");
  const Cgroups groups(root_);
  EXPECT_EQ(groups.memoryLimit(), 1000U);
  EXPECT_EQ(groups.availableMemory(), 400U);
  EXPECT_EQ(groups.cpus(), 2U);
}

}  // namespace
}  // namespace margay::runtime
