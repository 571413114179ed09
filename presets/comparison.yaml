# What every model says for the Compare tab's opening.
- The ferry leaves at a quarter past six, so we had better start walking.
- Wait, you actually finished it? That is the best news I have had all week!
- Dr. Reed read 12 pages on March 3rd, and paid $4.50 for the rest.
