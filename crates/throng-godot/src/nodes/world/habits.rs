//! What single agents keep: an access, a timetable and priorities among jobs.

use throng::Command;

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Gives agents a [member ThrongGroupND.access] of their own, or with -1 their group's again. One who is no longer
    /// admitted where it stands can still leave. A group's agents can have up to 32 different masks.
    #[func]
    fn set_access(&mut self, ids: PackedInt64Array, mask: i64) {
        if let Some(access) = self.driver.report("set_access", (mask != -1).then(|| to_count("mask", mask)).transpose())
        {
            self.driver.send("set_access", Command::SetAccess { ids: to_ids(&ids), access });
        }
    }

    /// Each agent's mask of access. A dead id reads as 0.
    #[func]
    fn get_access(&mut self, ids: PackedInt64Array) -> PackedInt64Array {
        let sim = self.driver.whole_sim();
        packed(ids.as_slice().iter().map(|&id| i64::from(sim.access_of(to_id(id)).unwrap_or(0))))
    }

    /// Gives agents a [member ThrongBehavior.timetable] of their own, such as a shift's. With an empty one they go by their
    /// behaviour's again. It has up to 96 entries.
    #[func]
    fn set_timetable(&mut self, ids: PackedInt64Array, timetable: VarDictionary) {
        if let Some(timetable) = self.driver.report("set_timetable", to_timetable(&timetable)) {
            self.driver.send("set_timetable", Command::SetTimetable { ids: to_ids(&ids), timetable });
        }
    }

    /// The timetable that an agent goes by. Its hours are floats, ascending.
    #[func]
    fn get_timetable(&mut self, id: i64) -> VarDictionary {
        from_timetable(&self.driver.sim().timetable_of(to_id(id)))
    }

    /// Sets agents' priorities, from 0 to 255, for the jobs that are named: [code]{"cook": 3, "haul": 0}[/code]. The
    /// highest comes first, and at 0 a job is never taken. Each key is a state with a [member ThrongState.job_priority].
    #[func]
    fn set_priorities(&mut self, ids: PackedInt64Array, priorities: VarDictionary) {
        let priority = |(job, priority): (Variant, Variant)| {
            let job = to_text("a key of priorities", &job)?;
            let name = format!("the priority of \"{job}\"");
            Ok((job, to_byte(&name, to_whole(&name, &priority)?)?))
        };
        let priorities: Result<_, String> = priorities.iter_shared().map(priority).collect();
        if let Some(priorities) = self.driver.report("set_priorities", priorities) {
            self.driver.send("set_priorities", Command::SetPriorities { ids: to_ids(&ids), priorities });
        }
    }

    /// Each job of an agent's behaviour, with the agent's priority for it.
    #[func]
    fn get_priorities(&mut self, id: i64) -> VarDictionary {
        let mut all = VarDictionary::new();
        for (job, priority) in self.driver.sim().priorities_of(to_id(id)) {
            all.set(job, priority);
        }
        all
    }
}
