// The browser's half of dashboard/components/undo.py and window_memory.py.
(window.dash_clientside ??= {}).editing = {
  offerUndo(steps, scope) {
    const latest = steps?.at(-1);
    return latest && latest.project === scope?.project ? [false, latest.done] : [true, ""];
  },
  remember(...given) {
    const { project } = given.pop();
    const { callback_context: context, set_props: set } = window.dash_clientside;
    const values = Object.fromEntries(context.inputs_list.map(({ id }, place) => [id, given[place]]));
    const memory = window.dash_component_api.getLayout("window").props.data;
    set("window", { data: { ...memory, [project]: { ...memory?.[project], ...values } } });
  },
};
