import pytest
import torch

from thalweg.nn import training
from thalweg.nn.ensemble import Dense, Dropout, LSTMCell, Noise


def regression(stop_at=None):
    network = Dense(3, 1, Noise([0, 1]))

    def loss(step):
        if step == stop_at:
            raise KeyboardInterrupt
        x = Noise([0, 1], step).uniform(3, 16)
        return (network(x) - x.sum(1, keepdim=True)).square().mean((1, 2))

    return network, loss


def test_training_finds_a_linear_map():
    network, loss = regression()
    training.train(network, loss, 400, 0.1)
    assert network.weight.detach().numpy() == pytest.approx(1, abs=1e-3)


def test_a_resumed_training_equals_an_unbroken_one(tmp_path, capsys):
    whole, loss = regression()
    training.train(whole, loss, 130, 0.1)
    with pytest.raises(KeyboardInterrupt):
        training.train(*regression(stop_at=120), 130, 0.1, checkpoint=tmp_path / "state")
    resumed, loss = regression()
    training.train(resumed, loss, 130, 0.1, checkpoint=tmp_path / "state")
    assert "Resuming from step 100" in capsys.readouterr().out
    assert torch.equal(resumed.weight, whole.weight)


def test_each_run_keeps_the_weights_of_its_own_best_check():
    network, loss = regression()
    seen, losses = [], iter(torch.tensor([[1.0, 3], [2, 2], [3, torch.nan]]))

    def validation_loss():
        seen.append(network.weight.clone())
        return next(losses)

    training.train(network, loss, 150, 0.01, validation_loss)
    assert torch.equal(network.weight, torch.stack([seen[0][0], seen[1][1]]))


def test_the_batched_cell_is_an_lstm():
    cell, reference = LSTMCell(3, 4, 4, Noise([0])), torch.nn.LSTM(3, 4)

    def in_torch_order(values):
        enter, remember, show, candidate = values.detach()[0].chunk(4)
        return torch.cat([enter, remember, candidate / 2, show])

    reference.weight_ih_l0.data = in_torch_order(cell.inputs.weight)
    reference.weight_hh_l0.data = in_torch_order(cell.feedback)
    reference.bias_ih_l0.data = in_torch_order(cell.inputs.bias)[:, 0]
    reference.bias_hh_l0.data.zero_()
    x = Noise([0]).uniform(3, 6, 2)
    hidden = memory = torch.zeros(1, 4, 2)
    for projected in cell.project(x[:, None]):
        hidden, memory = cell(projected, hidden, memory)
    torch.testing.assert_close(hidden[0].T, reference(x[0].permute(1, 2, 0))[0][-1])


def test_each_gate_drops_its_own_inputs_for_a_whole_sequence():
    cell, dropout = LSTMCell(1, 2, 2, Noise([0])), Dropout(Noise([0]), 0, input_rate=0.5)
    first, second = cell.project(dropout.inputs(torch.ones(1, 1, 2, 200)))
    dropped = (first == cell.inputs.bias)[0]
    assert first.equal(second) and dropped[::2].equal(dropped[1::2])
    assert len(dropped.unique(dim=1).T) == 2**4


def test_dropout_drops_its_rate_and_keeps_the_mean():
    dropped = Dropout(Noise([0]), 0.2)(torch.ones(1, 100_000))
    assert (dropped == 0).float().mean() == pytest.approx(0.2, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
