import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Account } from "../api/types.ts";

export const AccountContext = createContext<Account | undefined>(undefined);

export function useAccount(): Account | undefined {
  return useContext(AccountContext);
}

/** The lab's keys have no name, and may change anything. */
export function mayChange(account: Account | undefined, { owner }: { owner: string | null }): boolean {
  return account !== undefined && (account.name === null || account.name === owner);
}
