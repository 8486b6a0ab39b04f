"""The Brain panel in the real window."""

from animalcule.worlds.agents.agent_files import read_agents


def test_an_agent_is_selected_saved_loaded_and_placed(play):
    arguments = ("play", "agents", "--seed", "1", "--threads", "1", "--set", "agents=5")
    with play(*arguments) as window:
        window.key("p", "o")
        window.click_widget("Save agent")
        window.click_widget("confirm")
        (genome,) = read_agents(path := window.kept("*.agent"))
        genes = "sim['agents']['genes'][{}]".format
        assert window.ask(genes("sim.find(sim.selected)[1]")) == genome.genes.tolist()

        count = window.ask("len(sim['agents'])")
        window.click_widget("Life")
        window.click_widget("Load agent")
        window.click_widget(window.ask(f"next(w for w in widgets if w.endswith({path.name!r}))"))
        window.click_widget("confirm")
        window.click(420, 500)
        window.wait_for(f"len(sim['agents']) == {count + 1}")
        assert window.ask(genes(-1)) == genome.genes.tolist()

        bare = "'agents/genesis', 1, {'agents': 0, 'closed': True, 'live_mutation': 0}"
        window.ask(f"game.open(type(game.now.initial_view.request)({bare}))")
        window.wait_for("sim.preset == 'genesis' and game.now.initial_view.title == 'Genesis'")
        window.ask("setattr(game.session, 'paused', True)")
        window.click_widget("tool.place")
        window.click(420, 400)
        window.settle()
        assert window.ask(genes(0)) == genome.genes.tolist()
        assert window.problems() == []
