import { createContext } from "preact";
import { useContext } from "preact/hooks";

/** Gives the words for a piece of code in a message, such as a form's field for a command's flag. */
export const WordsForCode = createContext<(code: string) => string | undefined>(() => undefined);

/** A message from the server, in which code stands between backticks. */
export function Prose({ text }: { text: string }) {
  const wordsFor = useContext(WordsForCode);
  const pieces = text.split(/`([^`]+)`/).map((piece, place) => {
    const isCode = place % 2 === 1;
    if (!isCode) return piece;
    const words = wordsFor(piece);
    return words ? <b key={place}>“{words}”</b> : <code key={place}>{piece}</code>;
  });
  return <span>{pieces}</span>;
}

export function Warnings({ texts }: { texts: string[] }) {
  return (
    <>
      {texts.map((text) => (
        <p class="warning" key={text}>
          <Prose text={text} />
        </p>
      ))}
    </>
  );
}

export function Failure({ error }: { error: Error | undefined }) {
  return error
    ? (
      <p class="failure" role="alert">
        <Prose text={error.message} />
      </p>
    )
    : null;
}
