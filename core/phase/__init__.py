"""Phase manifolds, after WalkTheDog by Li, Starke, Ye and Sorkine-Hornung."""
