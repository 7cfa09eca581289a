//! What single agents keep: an access, a timetable and priorities among jobs.

use throng::Command;

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Gives agents their own access mask, in place of their group's [member ThrongGroupND.access]. A [param mask] of
    /// -1 restores the group's mask. An agent that loses access to the place where it stands can still walk out. One
    /// group's agents can have up to 32 different masks.
    #[func]
    fn set_access(&mut self, ids: PackedInt64Array, mask: i64) {
        if let Some(access) = self.driver.report("set_access", (mask != -1).then(|| to_count("mask", mask)).transpose())
        {
            self.driver.send("set_access", Command::SetAccess { ids: to_ids(&ids), access });
        }
    }

    /// Each agent's access mask, from [method set_access] or else its group. A dead id reads as 0.
    #[func]
    fn get_access(&mut self, ids: PackedInt64Array) -> PackedInt64Array {
        let sim = self.driver.whole_sim();
        packed(ids.as_slice().iter().map(|&id| i64::from(sim.access_of(to_id(id)).unwrap_or(0))))
    }

    /// Gives agents their own timetable, such as a night shift, in place of [member ThrongBehavior.timetable]. A
    /// timetable has up to 96 entries. An empty one restores the behaviour's timetable.
    #[func]
    fn set_timetable(&mut self, ids: PackedInt64Array, timetable: VarDictionary) {
        if let Some(timetable) = self.driver.report("set_timetable", to_timetable(&timetable)) {
            self.driver.send("set_timetable", Command::SetTimetable { ids: to_ids(&ids), timetable });
        }
    }

    /// The timetable that an agent follows: its own, or else its behaviour's. The keys are hours as floats, in
    /// ascending order.
    #[func]
    fn get_timetable(&mut self, id: i64) -> VarDictionary {
        from_timetable(&self.driver.sim().timetable_of(to_id(id)))
    }

    /// Sets agents' priorities for the named jobs: [code]{"cook": 3, "haul": 0}[/code]. Each key names a state that has
    /// a [member ThrongState.job_priority]. Priorities run from 0 to 255. An agent prefers the job with the highest
    /// priority, and never takes a job at 0.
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

    /// A dictionary that maps each job of an agent's behaviour to the agent's priority for that job. See
    /// [method set_priorities].
    #[func]
    fn get_priorities(&mut self, id: i64) -> VarDictionary {
        let mut all = VarDictionary::new();
        for (job, priority) in self.driver.sim().priorities_of(to_id(id)) {
            all.set(job, priority);
        }
        all
    }
}
