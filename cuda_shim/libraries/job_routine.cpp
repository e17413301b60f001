#include "cuda_shim/libraries/job_routine.h"

#include "cuda_shim/libraries/running_job.h"

namespace margay::shim {

void JobRoutine::run(u64 /*piece*/) const {
  RunningJob running({*device_, name_}, brief_);
  job_->run(running);
  running.finish();
}

}  // namespace margay::shim
