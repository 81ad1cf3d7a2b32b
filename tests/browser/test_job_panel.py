from learnmap.dashboard.jobs import Job
from learnmap.dashboard.scope import Scope
from tests.dashboard.tasks import PROBE, Behaviour

# The next poll is answered with nothing, as when a callback fails, and the one after it never.
LOSE_TWO_POLLS = """
const plainFetch = window.fetch;
window.lost = 0;
window.fetch = (url, options) => {
  if (!options?.body?.includes?.("job-answered") || window.lost === 2) return plainFetch(url, options);
  return ++window.lost === 1 ? Promise.resolve(new Response(null, { status: 204 })) : new Promise(() => {});
};
"""


def test_a_waiting_job_names_what_is_ahead_cancels_it_and_outlasts_lost_polls(app, user):
    with app.server.app_context():
        (ahead := Job(Scope("?project=camp"), PROBE, Behaviour(does="report"))).start()
    user.visit("/map/flowchart")
    user.sees("Waiting for your analysis “An analysis” of “Demo robotics camp”, 50% done", ".job")
    user.run(LOSE_TWO_POLLS)
    user.until(lambda: user.run("return window.lost") == 2)
    user.find("button", "Cancel the one ahead").click()
    user.until(lambda: not user.all(".job"), "the job never ended on the page")
    with app.server.app_context():
        assert ahead.state.status == "cancelled"
