"""The amplitudes that all characters share."""

import torch
from torch import Tensor, nn

FOLLOW_RATE = 0.2  # the share of a k-means step that is taken
FOLLOW_PRIOR = 2  # windows added to each code's count, so that one with few members moves less


def square_distances(a: Tensor, b: Tensor) -> Tensor:
    return (a.square().sum(dim=1)[:, None] + b.square().sum(dim=1) - 2 * a @ b.T).clamp_min(0)


def energy_distance(a: tuple[Tensor, Tensor], b: tuple[Tensor, Tensor]) -> Tensor:
    """Of two sets of points, each with its weights: zero only if they are spread alike."""

    def mean_distance(x: tuple[Tensor, Tensor], y: tuple[Tensor, Tensor]) -> Tensor:
        gaps = (square_distances(x[0], y[0]) + 1e-6).sqrt()
        return x[1] @ gaps @ y[1] / (x[1].sum() * y[1].sum() + 1e-6)

    return 2 * mean_distance(a, b) - mean_distance(a, a) - mean_distance(b, b)


class Codebook(nn.Module):
    def __init__(self, codes: int, width: int, characters: int, decay: float) -> None:
        super().__init__()
        self.decay = decay  # of the running share of each code
        self.codes = nn.Parameter(torch.empty(codes, width).uniform_(-1 / codes, 1 / codes))
        self.register_buffer("usage", torch.zeros(characters, codes))

    def nearest(self, amplitudes: Tensor) -> Tensor:
        return square_distances(amplitudes.detach(), self.codes.detach()).argmin(dim=1)

    @torch.no_grad()
    def seed(self, amplitudes: Tensor) -> None:
        """Start from k-means++ centres."""
        gaps = torch.full_like(amplitudes[:, 0], 1e6)
        for code in self.codes:
            code.copy_(amplitudes[torch.multinomial(gaps + 1e-12, 1)[0]])
            gaps = torch.minimum(gaps, (amplitudes - code).square().sum(dim=1))
        self.usage.fill_(1 / len(self.codes))

    @torch.no_grad()
    def follow(self, amplitudes: Tensor) -> None:
        """A step of k-means. At a high learning rate, gradients alone move the codes too slowly."""
        members = nn.functional.one_hot(self.nearest(amplitudes), len(self.codes)).float()
        counts = members.sum(dim=0)[:, None]
        offsets = members.T @ amplitudes - counts * self.codes
        self.codes.add_(FOLLOW_RATE * offsets / (counts + FOLLOW_PRIOR))

    @torch.no_grad()
    def reinitialise(self, amplitudes: list[Tensor]) -> None:
        """WalkTheDog's re-initialisation: a character pulls the codes that it does not use to its motion.

        A code therefore settles only where every character has motion. The numbers are the authors'.
        """
        count, proposals = len(self.codes), []
        for usage, own in zip(self.usage, amplitudes, strict=True):
            gaps = square_distances(self.codes, own)
            usage.lerp_(nn.functional.one_hot(gaps.argmin(dim=0), count).float().mean(dim=0), 1 - self.decay)
            drawn = own[torch.multinomial(torch.softmax(-gaps, dim=1), 1)[:, 0]]
            pull = torch.exp(-10 * count * usage / (1 - self.decay) - 1e-3)
            proposals.append(self.codes.lerp(drawn, pull[:, None]))
        self.codes.copy_(torch.stack(proposals).mean(dim=0))
